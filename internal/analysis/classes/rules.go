package classes

import (
	"strings"
)

// In each table, the first rule that matches applies. Every rule has a line in rules_test.go, or a test fails.

type classRule struct {
	pattern pattern
	is      string
	// cores, if it is told, holds for all that match. Otherwise coreRules decide.
	cores Cores
	// ofMatrices is set if tensor cores could do its work.
	ofMatrices bool
	// hidesPrecision is set if a type in the name need not be that of the data.
	hidesPrecision bool
}

func class(is string, patterns ...string) classRule {
	return classRule{pattern: anyOf(patterns...), is: is}
}

func plain(is string, patterns ...string) classRule {
	return classRule{pattern: anyOf(patterns...), is: is, cores: Plain}
}

func tensor(is string, patterns ...string) classRule {
	return classRule{pattern: anyOf(patterns...), is: is, cores: Tensor}
}

func product(is string, patterns ...string) classRule {
	return classRule{pattern: anyOf(patterns...), is: is, ofMatrices: true}
}

func untyped(is string, patterns ...string) classRule {
	return classRule{pattern: anyOf(patterns...), is: is, hidesPrecision: true}
}

// named matches whole words of what wordsOf gives.
func named(is string, words ...string) classRule {
	return class(is, `_(`+strings.Join(words, "|")+`)_`)
}

// libraryRules know the names that libraries give. They see the namespaces and the template arguments too.
var libraryRules = []classRule{
	// NCCL runs many types and operations through a kernel that is named after one of them.
	untyped(Communication, `^(void )?nccl[A-Za-z]*`, `^(void )?nvshmem`, `cross_device_reduce`),

	// PyTorch's compiler lists the operators that it fused, and some beside them: triton_poi_fused_convolution
	// only adds the bias.
	class(Attention, `^triton_tem_\w*attention`),
	class(Convolution, `^triton_tem_\w*convolution`),
	class(Gemm, `^triton_tem_\w*mm`, `^triton_b?mm`),
	plain("normalisation", `^triton_(per|red)_\w*(layer|batch|group|rms)_norm`),
	plain("softmax", `^triton_(per|red)_\w*softmax`),
	plain("reduction", `^triton_(per|red)_`),
	plain("elementwise", `^triton_poi_`),
	plain("optimiser", `^triton_for_`),

	// FlashAttention's main kernels always use tensor cores. Those that prepare and combine do not tell.
	tensor(Attention, `flash_fwd_(splitkv_)?kernel\b`, `flash_bwd_dq_dk_dv`, `FlashAttn(Fwd|Bwd)Sm`),
	// cuDNN's say f16 for either type of 16 bits.
	untyped(Attention, `cudnn\w*_sdpa`),
	class(Attention, `flash_[fb]wd`, `FlashAttn`, `fmha`, `Batch(Prefill|Decode)With`),

	// These only serve a product: they add its parts up, or reorder its data.
	plain("reduction", `splitKreduce`, `ReduceSplitK`),
	plain("copy", `nchwToNhwc`, `nhwcToNchw`, `nhwcAddPadding`, `tensorTransform`, `im2col_kernel`, `col2im_kernel`),
	plain(Convolution, `compute\w*Offsets`, `winograd\w*(Data|Filter|Output|Delta)\w*`, `generateWinograd`),

	// cuDNN. Its convolutions are often products inside, and named so, which is why they come first.
	class(Convolution, `conv_depthwise`, `DepthwiseConv`),
	product(Convolution, `[shi]\d*cudnn_`, `fprop(\b|_)`, `(\b|_|\d)[sh]?[dw]grad(\b|_|\d)`,
		`convolve(_\w*gemm|_common|Nd)`, `ImplicitGemm`, `implicit_gemm`, `winograd`),
	plain("normalisation", `\bbn_[fb]w`, `batch_norm`, `layer_norm`, `LayerNorm`, `GroupNorm`,
		`GammaBetaBackward`, `RowwiseMoments`),

	// cuBLAS and CUTLASS. A matrix times a vector gains nothing from tensor cores, and nor does a thin product.
	plain(Gemm, `gemv(2[TN]|x|NSP|k1)`, `gemm(SN|k1)_`),
	tensor(Gemm, `nvjet`),
	product(Gemm, `xmma_(gemm|syrk)`, `cutlass\w*gemm`, `(\b|_)g?[sdhczi]\d*gemm`, `cutlass::gemm`),
	plain("reduction", `\b(nrm2|asum|dot|iam(ax|in))_kernel`, `reduce_1Block`),
	plain("elementwise", `\b(scal|axpy)_kernel`),
	class("solver", `\btrs[mv]`, `\b(ge|po)tr[fs]`, `\bgeqr[f2]`, `\bsytrd`, `\bsyev`, `\bgesvd`),
	class("sparse", `cusparse`, `\bcsrm[mv]`, `\bcoom[mv]`),
	plain("fft", `\b(regular|vector|composite)_fft`, `\bfft[12]d_[rc]2[rc]_`),

	// PyTorch. Its optimisers work on lists of tensors, and so do a few other things.
	plain("reduction", `L[p2]NormFunctor`),
	plain("copy", `native::Copy<`, `\bCopyFunctor`, `direct_copy_kernel`, `CatArrayBatchedCopy`, `cupy_copy`),
	// A conversion has two types.
	{pattern: anyOf(`b?float16_copy_kernel`), is: "copy", cores: Plain, hidesPrecision: true},
	plain("optimiser", `multi_tensor_apply`),
	plain("softmax", `softmax_warp`, `cunn_\w*SoftMax`),
	plain("loss", `nll_loss`),
	plain("sort", `gatherTopK`, `radixFindKthValues`),
	plain("indexing", `index_elementwise`, `indexing_backward`, `indexSelect`, `scatter_gather`,
		`vectorized_gather`),
	plain("random", `distribution_elementwise`, `\bgen_(sequenced|mtgp|quasi)`, `\bgenerate_seed_pseudo`),
	plain("reduction", `native::reduce_kernel`),
	plain("elementwise", `elementwise_kernel`, `fused_dropout`),

	// CUB and Thrust.
	plain("sort", `Device\w*(Sort|TopK)`, `BlockSortAgent`),
	plain("scan", `Device\w*Scan`, `tensor_kernel_scan`),
	plain("reduction", `Device\w*Reduce`, `ReduceAgent`),

	// CuPy names a function of arrays after their types.
	plain("reduction", `^cupy_(sum|prod|mean|var|(arg)?(min|max)|all|any)(_|$)`),
	plain("indexing", `^cupy_(take|scatter|getitem)`),
	plain("elementwise", `^cupy_[a-z_\d]+?__`, `^cupy_fill`),
}

// wordRules take the authors of other kernels at their word. They see the bare function alone.
var wordRules = []classRule{
	named(Communication, `all_?reduce`, `all_?gather`, `reduce_?scatter`, `all_?to_?all`),
	named(Attention, `attention`, `attn`),
	named(Convolution, `conv_?[123]_?d`, `conv_(fwd|bwd|forward|backward|kernel)`, `convolution`, `convolve`),
	named(Gemm, `gem[mv]`, `mat_?mul`, `matrix_mul(tiply)?`),
	named("normalisation", `(layer|batch|group|instance|rms)_?norm`),
	named("softmax", `soft_?max`),
	named("optimiser", `adamw?`, `sgd`, `rmsprop`, `adagrad`),
	named("loss", `cross_entropy`, `(mse|l1|l2|ctc|bce|focal|huber)_loss`, `loss_(fwd|bwd|forward|backward)`),
	named("pooling", `(max|avg|average)_?pool(ing)?([123]d)?`, `pooling`),
	named("elementwise", `rotary`, `rope`, `relu`, `gelu`, `silu`, `swiglu`,
		`act_and_mul`, `(bias|residual|vec|vector)_add`, `[sd]?axpy`, `elementwise`),
	named("embedding", `embedding`),
	named("indexing", `gather`, `scatter`),
	named("sort", `sort`, `top_?k`),
	named("scan", `prefix_sum`, `cumsum`),
	named("reduction", `reduce`, `reduction`),
	named("copy", `copy`, `memcpy`, `transpose`),
	named("fft", `i?fft`),
}

type coreRule struct {
	pattern pattern
	cores   Cores
}

// olderGPUs starts the names of such kernels, or follows a prefix as in cudnn_infer_ampere_scudnn.
const olderGPUs = `(\b|_)(maxwell|pascal|volta|turing|ampere|hopper|magma)`

var coreRules = []coreRule{
	// "xmma" and "cutlass" are the generators' names, and say nothing. Ffma and simt are the ordinary cores.
	{anyOf(`_[fd]fma`, `simt`, `MmaSimt`), Plain},
	// A number such as 16816 is the shape of the tensor cores' instruction: 16 by 8 by 16.
	{anyOf(`[sdhczi]88(4|16|32)`, `[sdhczi]168(8|16|32|64)`, `[sdhczi]161616`), Tensor},
	{anyOf(`tensorop`, `TensorOp`, `tensor\d+x\d+x\d+`, `warpgroupsize`,
		`(\b|_)(wg|w|h|i|g)mma(\b|_|\d)`, `MMA_Atom<(cute::)?SM\d`), Tensor},
	// The libraries' older kernels, with no such shape in the name. A user's own sgemm may do anything.
	{anyOf(olderGPUs+`_(\w+_)?g?[sdhcz]gemm`, olderGPUs+`_(\w+_)?[sh]cudnn`, `convolve_[sd]gemm`,
		`^(void )?[sd]gemm_(largek|\d+x\d+x\d+)`, `[dw]grad(2d)?_(alg\d_)?engine`), Plain},
}

type precisionRule struct {
	pattern   pattern
	precision string
}

// precisionRules give the type in which the inputs are multiplied. Sums are mostly kept in a wider one, which such
// names have too, and so the narrowest comes first.
var precisionRules = []precisionRule{
	{anyOf(`e2m1`), "fp4"},
	{anyOf(`gemm_[su]4_`), "int4"},
	// In nvjet_tst, the letters are the types of the input, the sum and the output.
	{anyOf(`nvjet_(sm\d+_)?[qr]`, `_e4m3`, `_e5m2`, `_fp8_(gemm|matmul)`), "fp8"},
	{anyOf(`_i8(i8|f16|f32)`, `_int8(_|x)`, `gemm_[su]8_`, `i8816`, `i16832`), "int8"},
	{anyOf(`nvjet_(sm\d+_)?t`, `(_|\d)bf16`), "bf16"},
	// The shape 884 exists only for fp16, so FP32 data are converted.
	{anyOf(`nvjet_(sm\d+_)?h`, `_fp16`, `(_|\d)f16`, `[sh]884`, `h168(8|16)`, `hgemm`, `hcudnn`, `_float16_[fi]`), "fp16"},
	// From Ampere on, the shape 1688 with no type beside it is that of TF32.
	{anyOf(`(_|\d)tf32`, `tfloat32_t`, `(ampere|_80)_(\w+_)?[sc]1688`), "tf32"},
	{anyOf(`_f64`, `[dz]884`, `(\b|_)g?[dz]gemm`, `__float64`), "fp64"},
	{anyOf(`_f32`, `(\b|_)g?[sc]gemm`, `scudnn`, `__float32`), "fp32"},
}

// typeRules know the types of C++.
var typeRules = []precisionRule{
	{anyOf(`^double2?$`, `^cuDoubleComplex$`), "fp64"},
	{anyOf(`^tfloat32_t$`), "tf32"},
	{anyOf(`^float[24]?$`), "fp32"},
	{anyOf(`^Half$`, `^(__)?half(2|_t)?$`), "fp16"},
	{anyOf(`^BFloat16$`, `^(__nv_)?bfloat16(2|_t)?$`), "bf16"},
	{anyOf(`_e2m1`), "fp4"},
	{anyOf(`^Float8_e`, `^float_e[45]m`, `^__nv_fp8_e`), "fp8"},
	// Only a char is ever spelt out as signed.
	{anyOf(`^signed$`), "int8"},
	// Some libraries keep fp16 in a short. A type after it is then not that of the inputs.
	{anyOf(`^short$`), ""},
}

var builtForTF32 = anyOf(`(\b|_)ampere_`, `(\b|_)hopper_`, `\bsm(8|9|1\d)\d_`, `cutlass(3x)?_(sm)?(8|9|1\d)\d_`)
