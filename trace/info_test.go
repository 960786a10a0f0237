package trace

import "testing"

func TestDriverVersionReadsAsNVIDIAWritesIt(t *testing.T) {
	for recorded, want := range map[string]string{
		"52510517":  "525.105.17",
		"5303002":   "530.30.02",
		"440100":    "440.100",
		"42600":     "426.00",
		"0":         "",
		"":          "",
		"580.95.05": "580.95.05",
		"560.94":    "560.94",
	} {
		if got := driverVersion(recorded); got != want {
			t.Errorf("%q reads %q, want %q", recorded, got, want)
		}
	}
}

func TestInfoIsReadByAllowList(t *testing.T) {
	loaded := readScript(t, `
		export EXPORT_PRODUCT_VERSION 2025.1
		export EXPORT_PARAM_TIME_SHIFT 500
		system CudaDriverVersion 12040
		system CpuArchitecture x86_64
		system DeviceEnvironment TOKEN=secret
		setting COLLECT_NVTX_TRACE true
		setting COLLECT_OTHER secret
		setting PROCESS_0:COMMAND true
		gpu 0 "Intel UHD"
		gpu 1 A100
		session 1700
		duration 9`)
	same(t, Info{
		NsysVersion:  "2025.1",
		CUDAVersion:  "12.4",
		CPU:          "x86_64",
		GPUModels:    []string{"A100"},
		Settings:     map[string]string{"COLLECT_NVTX_TRACE": "true"},
		Duration:     9000,
		SessionStart: 1700,
		TimeShift:    500,
	}, loaded.Info)
}

func TestGPUsFindTheirAdapters(t *testing.T) {
	loaded := readScript(t, `
		gpu 0 first
		gpu 1 second
		physical 1 device=0 pid=2
		kernel 1 2 pid=2
		kernel 1 2 pid=1 device=5
		kernel 1 2 pid=1`)
	same(t, []GPU{
		{Process: 0, Device: 0, Physical: -1, Model: "first", Memory: 16e9},
		{Process: 0, Device: 5, Physical: -1},
		{Process: 1, Device: 0, Physical: 1, Model: "second", Memory: 16e9},
	}, loaded.GPUs)
}
