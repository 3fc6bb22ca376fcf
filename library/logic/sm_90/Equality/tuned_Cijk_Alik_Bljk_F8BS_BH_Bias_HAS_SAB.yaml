- {MinimumRequiredVersion: 4.33.0}
- tuned
- sm_90
- [Device 2330]
- OperationType: GEMM
  DataType: 11
  DestDataType: 7
  ComputeDataType: 0
  HighPrecisionAccumulate: true
  Batched: true
  UseBeta: true
  UseBias: 1
  Activation: true
  ActivationType: all
  UseScaleAB: Scalar
  TransposeA: true
  TransposeB: false
- - SolutionIndex: 0
    SolutionNameMin: gemm_hopper_e4m3_MT128x256x128_W1x8_S4_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_e4m3_MT128x256x128_W1x8_S4
    MatrixInstruction: [128, 64, 32, 1]
    MIWaveGroup: [1, 2]
    MIWaveTile: [1, 2]
    WorkGroup: [32, 12, 1]
    MacroTile0: 128
    MacroTile1: 256
    DepthU: 128
    PrefetchGlobalRead: 4
    WavefrontSize: 32
    GlobalSplitU: 1
    WorkGroupMapping: 8
    WorkGroupMappingXCC: 1
    BufferLoad: false
    BufferStore: false
    GlobalReadVectorWidthA: 1
    GlobalReadVectorWidthB: 1
    StoreVectorWidth: 1
    StaggerU: 0
- [2, 3, 0, 1]
- - [[4096, 4096, 1, 4096], [0, 1197092.2]]
- null
- null
- DeviceEfficiency
- Equality
