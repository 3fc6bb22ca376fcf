- {MinimumRequiredVersion: 4.33.0}
- tuned
- sm_90
- [Device 2330]
- OperationType: GEMM
  DataType: 0
  DestDataType: 0
  ComputeDataType: 0
  HighPrecisionAccumulate: false
  Batched: true
  UseBeta: true
  UseBias: 1
  Activation: true
  ActivationType: all
  TransposeA: true
  TransposeB: false
- - SolutionIndex: 0
    SolutionNameMin: gemm_tiled_f32_MT128x128x32_W2x4_S2_GSU1_WGM8_XCC1
    CustomKernelName: gemm_tiled_f32_MT128x128x32_W2x4_S2
    MatrixInstruction: []
    ThreadTile: [8, 8]
    WorkGroup: [16, 16, 1]
    MacroTile0: 128
    MacroTile1: 128
    DepthU: 32
    PrefetchGlobalRead: 2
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
- - [[4096, 4096, 1, 4096], [0, 43364.7]]
- null
- null
- DeviceEfficiency
- Equality
