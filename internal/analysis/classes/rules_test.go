package classes

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/testkit"
)

// examples has a class, a precision, the use of tensor cores and a name in each line. "-" is unknown.
const examples = `
communication - - ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<(unsigned long)4096>)
attention - - triton_tem_fused_flex_attention_0
convolution - - triton_tem_fused_convolution_3
gemm - - triton_tem_fused_addmm_relu_1
normalisation - no triton_per_fused_add_native_layer_norm_2
softmax - no triton_red_fused__log_softmax_7
reduction - no triton_red_fused_sum_4
elementwise - no triton_poi_fused_convolution_relu_0
elementwise - no triton_poi_fused__scaled_dot_product_flash_attention_1
optimiser - no triton_for_fused_0
attention bf16 yes void flash::flash_fwd_kernel<Flash_fwd_kernel_traits<(int)128, cutlass::bfloat16_t>>(Params)
attention fp16 - void flash_bwd_convert_dq_kernel<Flash_bwd_kernel_traits<(int)64, cutlass::half_t>>(Params)
attention - yes cudnn_generated_fort_native_sdpa_sm90_flash_fprop_wgmma_f16_knob_7
attention fp32 - fmha_cutlassF_f32_aligned_64x64_rf_sm80(Params)
reduction fp32 no void cublasLt::splitKreduce_kernel<(int)32, (int)16, int, float, float>(Params)
copy fp16 no void cudnn::ops::nchwToNhwcKernel<__half, __half, float>(Params)
convolution fp32 no void cudnn::winograd_nonfused::winogradForwardData4x4<float, float>(Params)
convolution fp32 - void at::native::<unnamed>::conv_depthwise2d_forward_kernel<(int)3, float, int>(T2)
convolution fp32 no ampere_scudnn_128x64_relu_interior_nn_v1
convolution fp32 no volta_scudnn_winograd_128x128_ldg1_ldg4_relu_tile148t_nt_v1
convolution fp16 yes volta_fp16_s884cudnn_fp16_256x128_ldg8_relu_f2f_exp_small_nhwc_tn_v1
convolution tf32 yes sm86_xmma_fprop_implicit_gemm_tf32f32_tf32f32_f32_nhwckrsc_nhwc_tensor16x8x8_kernel
convolution fp32 no void implicit_convolve_sgemm<float, float, (int)128, (int)5>(int)
normalisation fp32 no void cudnn::bn_fw_tr_1C11_kernel_NCHW<float, float, int>(cudnnTensorStruct)
gemm fp64 no void gemv2T_kernel_val<int, int, double, double, (int)128>(T13)
gemm bf16 yes nvjet_tst_192x192_64x4_2x1_v_bz_coopB_bias_TNN
gemm fp16 yes nvjet_hsh_128x256_64x4_2x1_v_bz_coopA_NNT
gemm fp8 yes nvjet_sm100_qqtst_128x128_128x6_2x1_h_bz_TNT
gemm fp32 no ampere_sgemm_128x64_tn
gemm fp64 no volta_dgemm_128x64_nn
gemm fp16 no volta_fp16_sgemm_fp16_128x32_nn
gemm fp16 yes volta_s884gemm_128x128_ldg8_f2f_tn
gemm fp16 yes ampere_fp16_s16816gemm_fp16_128x128_ldg8_f2f_stages_32x5_tn
gemm bf16 yes ampere_bf16_s1688gemm_bf16_128x128_ldg8_f2f_stages_32x1_nn
gemm fp32 no sm80_xmma_gemm_f32f32_f32f32_f32_tn_n_tilesize64x256x8_stage3_warpsize1x4x1_ffma_aligna4_execute_kernel
gemm tf32 yes sm90_xmma_gemm_f32f32_tf32f32_f32_tn_n_tilesize128x128x32_warpgroupsize1x1x1_execute_kernel
gemm fp64 yes sm80_xmma_gemm_f64f64_f64f64_f64_nt_n_tilesize32x64x16_stage4_warpsize2x2x1_tensor8x8x4_kernel
gemm fp32 no void cutlass::Kernel2<cutlass_80_simt_sgemm_128x64_8x5_nt_align1>(T1::Params)
gemm tf32 yes void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_128x128_16x4_nn_align4>(T1::Params)
gemm fp64 yes void cutlass::Kernel<cutlass_80_tensorop_d884gemm_32x32_16x5_tn_align1>(T1::Params)
gemm int8 yes void cutlass::Kernel<cutlass_80_tensorop_i16832gemm_s8_128x64_128x3_tn_align16>(T1::Params)
gemm tf32 yes void cutlass::Kernel<cutlass::gemm::kernel::Gemm<cutlass::tfloat32_t, cutlass::arch::OpClassTensorOp>>(P)
gemm fp32 - sgemm_with_my_tiles(const float *)
reduction fp64 no void nrm2_kernel<double, double, double, (int)0>(cublasNrm2Params<int, T1, T3>)
elementwise fp64 no void scal_kernel_val<double, double>(cublasScalParamsVal<T1, T2>)
solver fp32 - void trsm_right_kernel<float, (int)256>(cublasTrsmParams<T1>)
sparse fp64 - void cusparse::csrmv_v3_kernel<int, double>(T2)
fft fp32 no void regular_fft<(unsigned int)256, float>(T2)
reduction fp32 no void at::native::multi_tensor_apply_kernel<LpNormFunctor<float>>(T1)
copy - no void at::native::multi_tensor_apply_kernel<UnaryOpFunctor<long>, at::native::Copy<long, long>>(T1)
copy bf16 no void elementwise_kernel<direct_copy_kernel_cuda(Iterator &)::[lambda(c10::BFloat16) (instance 1)]>(int)
copy - no void vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda(Iterator &)::[lambda(float) (instance 1)]>(int)
optimiser fp32 no void at::native::multi_tensor_apply_kernel<TernaryOpScalarFunctor<float>, LerpFunctor<float>>(T1)
softmax fp32 no void <unnamed>::softmax_warp_forward<float, float, float, (int)6>(T2 *)
loss fp32 no void at::native::nll_loss_forward_reduce_cuda_kernel_2d<float, float, long>(T1 *)
indexing - no void at::native::index_elementwise_kernel<(int)128, (int)4, index_kernel_impl<OpaqueType<(int)4>>>(long)
random fp32 no void at::native::distribution_elementwise_grid_stride_kernel<float, (int)4>(long)
reduction fp32 no void at::native::reduce_kernel<(int)512, (int)1, ReduceOp<float, MeanOps<float>>>(T3)
elementwise bf16 no void at::native::elementwise_kernel<BinaryFunctor<c10::BFloat16, MulFunctor<float>>>(int)
elementwise fp8 no void at::native::vectorized_elementwise_kernel<(int)4, FillFunctor<c10::Float8_e4m3fn>>(int)
sort - no void cub::DeviceRadixSortOnesweepKernel<cub::DeviceRadixSortPolicy<long>::Policy900>(T3 *)
scan - no void cub::DeviceScanKernel<cub::DeviceScanPolicy<int>::Policy600>(T2)
reduction fp64 no void cub::DeviceReduceKernel<cub::DeviceReducePolicy<double, unsigned int>::Policy600>(T2)
reduction - no cupy_sum
indexing - no cupy_take
elementwise fp64 no cupy_multiply__float64_float64_float64
communication - - one_shot_all_reduce(float *)
attention fp16 - void vllm::paged_attention_v1_kernel<__half, (int)128>(T1 *)
convolution - - myConv2d(float *)
gemm - - MatrixMulCUDA(float *)
normalisation - - residual_layernorm_save_kernel(const float *)
softmax - - scale_softmax_kernel(float *)
optimiser - - adam_clipped_kernel(float *)
loss - - cross_entropy_kernel(const float *)
pooling - - max_pool_forward_nchw(int)
elementwise - - saxpy(double *)
embedding - - embedding_forward_kernel(const float *)
indexing - - gather_rows(int *)
sort - - bitonicSort(int *)
scan - - prefix_sum(int *)
reduction - - void clover::par_reduce_kernel<calc_dt_kernel(int, double)::[lambda (instance 1)]>(T1)
copy - - copy_grid_74(double *)
fft - - fft_radix2(float2 *)
convolution fp16 no void implicit_convolve_sgemm<__half, __half, (int)1024>(int)
convolution fp32 no _5x_cudnn_ampere_scudnn_128x64_relu_interior_nn_v1
convolution int8 - trt_volta_fp32_icudnn_int8x4_128x128_relu_small_nn_v1
gemm int8 yes sm80_xmma_gemm_i8f32_i8i32_f32_tn_n_tensor16x8x32_execute_kernel_trt
gemm int8 yes cutlass3x_sm90_tensorop_i64x128x32gemm_s8_s8_s32_f16_f16_128x128x128
gemm int4 yes void cutlass::Kernel<cutlass_80_tensorop_i16864gemm_s4_128x64_128x3_tn_align32>(P)
gemm fp4 yes cutlass3x_sm100_bstensorop_s256x256x64gemm_block_scaled_ue4m3xe2m1_f32_bf16
gemm tf32 yes cutlass3x_sm90_tensorop_s64x128x8tf32gemm_f32_f32_f32
gemm bf16 yes void cutlass::Kernel<cutlass_80_tensorop_s1688bf16gemm_256x128>(P)
gemm int8 - void cutlass::device_kernel<cutlass_3x_gemm_sm90<signed char, cutlass::bfloat16_t>>(P)
gemm fp4 - void cutlass::Kernel<cutlass::gemm::Mma<cutlass::float_e2m1_t, float>>(P)
gemm tf32 yes void cutlass::Kernel<cutlass::gemm::Gemm<Iterator<float>, MmaTensorOp<cutlass::tfloat32_t>>>(P)
gemm fp32 no void sgemm_largek_lds64<true, false, 5>(float *)
attention - - void masked_attention_kernel<unsigned short, __nv_fp8_e4m3>(int)
sort fp32 no void at::native::sbtopk::gatherTopK<float, unsigned int>(T2)
other fp16 - void dynamic_scaled_int8_quant_kernel<c10::Half, float>(T1 *)
other - - convert_f32_to_f16(float *)
other - - compute_flowgrad(double *)
other - - compute_heat_loss(double *)
other - - conv_check(double *)
other - - neighbor_list_immap(int *)
other fp64 - void monte_carlo_paths<curandStateXORWOW, double>(T1 *)
other fp64 - void stencil_update<nvshmem_halo, double>(T1 *)
other - - test(double *, unsigned long long)
other - - check_convergence(float *)
other - - norm_sq_kernel(const float *)
other - - run(GemmParams, SoftmaxParams)
`

func kernelOf(full string) symbol.Kernel {
	base := symbol.BaseName(full)
	return symbol.Kernel{Short: base[strings.LastIndex(base, ":")+1:], Full: full}
}

func TestEachRuleReadsItsExamples(t *testing.T) {
	cores := map[string]Cores{"-": Untold, "no": Plain, "yes": Tensor}
	for line := range strings.Lines(strings.TrimSpace(examples)) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 4)
		want := Kind{words[0], strings.Trim(words[1], "-"), cores[words[2]]}
		if got := Read(kernelOf(words[3]), nil); got.Kind != want {
			t.Errorf("%s: got %#v", words[3], got)
		}
	}
}

func TestEveryRuleDecidesAnExample(t *testing.T) {
	// Each table is tried on one view of a name, and its first match decides.
	check := func(patterns []pattern, views func(symbol.Kernel) []string) {
		used := map[int]bool{}
		for line := range strings.Lines(strings.TrimSpace(examples)) {
			for _, text := range views(kernelOf(strings.SplitN(strings.TrimSpace(line), " ", 4)[3])) {
				used[slices.IndexFunc(patterns, func(p pattern) bool { return p.matches(text) })] = true
			}
		}
		for i, p := range patterns {
			if !used[i] {
				t.Errorf("no example for %s", p)
			}
		}
	}
	head := func(k symbol.Kernel) []string { return []string{symbol.Head(k.Full)} }
	ofClass := func(r classRule) pattern { return r.pattern }
	ofPrecision := func(r precisionRule) pattern { return r.pattern }
	check(patternsOf(libraryRules, ofClass), head)
	check(patternsOf(wordRules, ofClass), func(k symbol.Kernel) []string { return []string{wordsOf(k.Short)} })
	check(patternsOf(coreRules, func(r coreRule) pattern { return r.pattern }), head)
	check(patternsOf(precisionRules, ofPrecision), head)
	check(patternsOf(typeRules, ofPrecision), func(k symbol.Kernel) []string { return symbol.Arguments(k.Full) })
}

func patternsOf[T any](rules []T, of func(T) pattern) (patterns []pattern) {
	for _, rule := range rules {
		patterns = append(patterns, of(rule))
	}
	return patterns
}

func TestTheEvidenceIsPartsOfTheName(t *testing.T) {
	testkit.Equal(t, "xmma_gemm, ffma, f32", Read(kernelOf("sm80_xmma_gemm_f32f32_tn_ffma_kernel"), nil).Evidence)
	testkit.Equal(t, "ampere_sgemm", Read(kernelOf("ampere_sgemm_128x64_tn"), nil).Evidence)
}

func TestTheUsersClassComesFirstAndKeepsTheRest(t *testing.T) {
	overrides := []Override{{regexp.MustCompile("flux"), "hydro"}, {regexp.MustCompile("_tn$"), "forward"}}
	testkit.Equal(t, Kind{"forward", "fp32", Plain}, Read(kernelOf("ampere_sgemm_128x64_tn"), overrides).Kind)
	testkit.Equal(t, Kind{Class: "hydro"}, Read(kernelOf("void run<flux_calc>(int)"), overrides).Kind)
}

func TestOnlyProductsOfFP32MatricesCouldUseTF32(t *testing.T) {
	for name, want := range map[string][2]bool{
		"ampere_sgemm_128x64_tn":                     {true, true},
		"volta_sgemm_128x64_tn":                      {true, false},
		"void Kernel<cutlass_80_simt_sgemm_64>(P)":   {true, true},
		"sm80_xmma_gemm_f32f32_tf32f32_tensor16x8x8": {false, true},
		"ampere_dgemm_64x64_nn":                      {false, true},
		"void gemv2T_kernel_val<int, float>(T)":      {false, false},
	} {
		got := Read(kernelOf(name), nil)
		testkit.Equal(t, want, [2]bool{got.CouldUseTF32, got.ShowsTF32})
	}
}

func TestLongestLiteral(t *testing.T) {
	for expression, want := range map[string]string{`[sh]\d*cudnn_`: "cudnn_", `a|bc`: "", `ab?cd`: "cd", `(?i)ab`: ""} {
		testkit.Equal(t, want, longestLiteral(expression))
	}
}

func BenchmarkRead(b *testing.B) {
	const tile = "cutlass::gemm::Tile<cutlass::MatrixShape<(int)128, (int)64>, cutlass::half_t>, "
	k := kernelOf("void cutlass::Kernel<" + strings.Repeat(tile, 30) + "int>(T1::Params)")
	for b.Loop() {
		Read(k, nil)
	}
}
