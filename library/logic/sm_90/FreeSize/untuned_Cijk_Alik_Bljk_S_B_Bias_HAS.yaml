- {MinimumRequiredVersion: 4.33.0}
- untuned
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
    SolutionNameMin: gemm_hopper_f32_MT128x256x32_W1x8_S4_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_f32_MT128x256x32_W1x8_S4
    MatrixInstruction: []
    ThreadTile: [32, 4]
    WorkGroup: [4, 64, 1]
    MacroTile0: 128
    MacroTile1: 256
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
  - SolutionIndex: 1
    SolutionNameMin: gemm_hopper_f32_MT64x256x32_W1x8_S4_GSU1_WGM4_XCC1
    CustomKernelName: gemm_hopper_f32_MT64x256x32_W1x8_S4
    MatrixInstruction: []
    ThreadTile: [16, 4]
    WorkGroup: [4, 64, 1]
    MacroTile0: 64
    MacroTile1: 256
    DepthU: 32
    PrefetchGlobalRead: 4
    WavefrontSize: 32
    GlobalSplitU: 1
    WorkGroupMapping: 4
    WorkGroupMappingXCC: 1
    BufferLoad: false
    BufferStore: false
    GlobalReadVectorWidthA: 1
    GlobalReadVectorWidthB: 1
    StoreVectorWidth: 1
    StaggerU: 0
  - SolutionIndex: 2
    SolutionNameMin: gemm_tiled_f32_MT64x64x32_W2x2_S2_GSU1_WGM8_XCC1
    CustomKernelName: gemm_tiled_f32_MT64x64x32_W2x2_S2
    MatrixInstruction: []
    ThreadTile: [4, 8]
    WorkGroup: [16, 8, 1]
    MacroTile0: 64
    MacroTile1: 64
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
  - SolutionIndex: 3
    SolutionNameMin: gemm_tiled_f32_MT64x16x32_W4x1_S2_GSU1_WGM16_XCC1
    CustomKernelName: gemm_tiled_f32_MT64x16x32_W4x1_S2
    MatrixInstruction: []
    ThreadTile: [2, 4]
    WorkGroup: [32, 4, 1]
    MacroTile0: 64
    MacroTile1: 16
    DepthU: 32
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
