- {MinimumRequiredVersion: 4.33.0}
- tuned
- sm_90
- [Device 2330]
- OperationType: GEMM
  DataType: 1
  DestDataType: 1
  ComputeDataType: 1
  HighPrecisionAccumulate: false
  Batched: true
  UseBeta: true
  UseBias: 1
  Activation: true
  ActivationType: all
  TransposeA: false
  TransposeB: false
- - SolutionIndex: 0
    SolutionNameMin: gemm_hopper_f64_MT128x128x16_W1x8_S6_GSU1_WGM16_XCC1
    CustomKernelName: gemm_hopper_f64_MT128x128x16_W1x8_S6
    MatrixInstruction: [8, 16, 8, 1]
    MIWaveGroup: [1, 8]
    MIWaveTile: [16, 1]
    WorkGroup: [32, 12, 1]
    MacroTile0: 128
    MacroTile1: 128
    DepthU: 16
    PrefetchGlobalRead: 6
    WavefrontSize: 32
    GlobalSplitU: 1
    WorkGroupMapping: 16
    WorkGroupMappingXCC: 1
    BufferLoad: false
    BufferStore: false
    GlobalReadVectorWidthA: 1
    GlobalReadVectorWidthB: 1
    StoreVectorWidth: 1
    StaggerU: 0
- [2, 3, 0, 1]
- - [[4096, 4096, 1, 4096], [0, 52815.6]]
- null
- null
- DeviceEfficiency
- Equality
