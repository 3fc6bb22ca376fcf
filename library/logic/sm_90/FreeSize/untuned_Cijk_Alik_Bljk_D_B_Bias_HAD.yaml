- {MinimumRequiredVersion: 4.33.0}
- untuned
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
  TransposeA: true
  TransposeB: false
- - SolutionIndex: 0
    SolutionNameMin: gemm_hopper_f64_MT128x128x16_W1x8_S6_GSU1_WGM8_XCC1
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
    WorkGroupMapping: 8
    WorkGroupMappingXCC: 1
    BufferLoad: false
    BufferStore: false
    GlobalReadVectorWidthA: 1
    GlobalReadVectorWidthB: 1
    StoreVectorWidth: 1
    StaggerU: 0
  - SolutionIndex: 1
    SolutionNameMin: gemm_hopper_f64_MT64x128x32_W1x8_S4_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_f64_MT64x128x32_W1x8_S4
    MatrixInstruction: [8, 16, 8, 1]
    MIWaveGroup: [1, 8]
    MIWaveTile: [8, 1]
    WorkGroup: [32, 12, 1]
    MacroTile0: 64
    MacroTile1: 128
    DepthU: 32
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
  - SolutionIndex: 2
    SolutionNameMin: gemm_tiled_f64_MT64x64x16_W2x2_S2_GSU1_WGM8_XCC1
    CustomKernelName: gemm_tiled_f64_MT64x64x16_W2x2_S2
    MatrixInstruction: [16, 16, 8, 1]
    MIWaveGroup: [2, 2]
    MIWaveTile: [2, 2]
    WorkGroup: [32, 4, 1]
    MacroTile0: 64
    MacroTile1: 64
    DepthU: 16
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
  - SolutionIndex: 3
    SolutionNameMin: gemm_tiled_f64_MT64x16x16_W4x1_S2_GSU1_WGM16_XCC1
    CustomKernelName: gemm_tiled_f64_MT64x16x16_W4x1_S2
    MatrixInstruction: [16, 16, 8, 1]
    MIWaveGroup: [4, 1]
    MIWaveTile: [1, 1]
    WorkGroup: [64, 2, 1]
    MacroTile0: 64
    MacroTile1: 16
    DepthU: 16
    PrefetchGlobalRead: 2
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
- null
- null
- null
- null
- DeviceEfficiency
- FreeSize
