- {MinimumRequiredVersion: 4.33.0}
- untuned
- sm_90
- [Device 2330]
- OperationType: GEMM
  DataType: 7
  DestDataType: 7
  ComputeDataType: 0
  HighPrecisionAccumulate: true
  Batched: true
  UseBeta: true
  UseBias: 1
  Activation: true
  ActivationType: all
  TransposeA: true
  TransposeB: false
- - SolutionIndex: 0
    SolutionNameMin: gemm_hopper_bf16_MT256x128x64_W1x8_S4_C1x2_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_bf16_MT256x128x64_W1x8_S4_C1x2
    MatrixInstruction: [256, 64, 16, 1]
    MIWaveGroup: [1, 2]
    MIWaveTile: [1, 1]
    WorkGroup: [32, 12, 1]
    MacroTile0: 256
    MacroTile1: 128
    DepthU: 64
    PrefetchGlobalRead: 4
    WavefrontSize: 32
    ClusterDim: [1, 2]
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
    SolutionNameMin: gemm_hopper_bf16_MT128x256x64_W1x8_S4_C2x1_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_bf16_MT128x256x64_W1x8_S4_C2x1
    MatrixInstruction: [128, 64, 16, 1]
    MIWaveGroup: [1, 2]
    MIWaveTile: [1, 2]
    WorkGroup: [32, 12, 1]
    MacroTile0: 128
    MacroTile1: 256
    DepthU: 64
    PrefetchGlobalRead: 4
    WavefrontSize: 32
    ClusterDim: [2, 1]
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
    SolutionNameMin: gemm_hopper_bf16_MT192x256x64_W1x8_S3_C2x1_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_bf16_MT192x256x64_W1x8_S3_C2x1
    MatrixInstruction: [192, 64, 16, 1]
    MIWaveGroup: [1, 2]
    MIWaveTile: [1, 2]
    WorkGroup: [32, 12, 1]
    MacroTile0: 192
    MacroTile1: 256
    DepthU: 64
    PrefetchGlobalRead: 3
    WavefrontSize: 32
    ClusterDim: [2, 1]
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
    SolutionNameMin: gemm_hopper_bf16_MT192x128x64_W1x8_S4_C1x2_GSU1_WGM4_XCC1
    CustomKernelName: gemm_hopper_bf16_MT192x128x64_W1x8_S4_C1x2
    MatrixInstruction: [192, 64, 16, 1]
    MIWaveGroup: [1, 2]
    MIWaveTile: [1, 1]
    WorkGroup: [32, 12, 1]
    MacroTile0: 192
    MacroTile1: 128
    DepthU: 64
    PrefetchGlobalRead: 4
    WavefrontSize: 32
    ClusterDim: [1, 2]
    GlobalSplitU: 1
    WorkGroupMapping: 4
    WorkGroupMappingXCC: 1
    BufferLoad: false
    BufferStore: false
    GlobalReadVectorWidthA: 1
    GlobalReadVectorWidthB: 1
    StoreVectorWidth: 1
    StaggerU: 0
  - SolutionIndex: 4
    SolutionNameMin: gemm_hopper_bf16_MT128x128x64_W1x8_S6_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_bf16_MT128x128x64_W1x8_S6
    MatrixInstruction: [128, 64, 16, 1]
    MIWaveGroup: [1, 2]
    MIWaveTile: [1, 1]
    WorkGroup: [32, 12, 1]
    MacroTile0: 128
    MacroTile1: 128
    DepthU: 64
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
  - SolutionIndex: 5
    SolutionNameMin: gemm_hopper_bf16_MT256x64x64_W1x4_S5_GSU1_WGM16_XCC1
    CustomKernelName: gemm_hopper_bf16_MT256x64x64_W1x4_S5
    MatrixInstruction: [256, 64, 16, 1]
    MIWaveGroup: [1, 1]
    MIWaveTile: [1, 1]
    WorkGroup: [32, 5, 1]
    MacroTile0: 256
    MacroTile1: 64
    DepthU: 64
    PrefetchGlobalRead: 5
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
  - SolutionIndex: 6
    SolutionNameMin: gemm_hopper_bf16_MT64x128x64_W1x8_S8_C2x1_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_bf16_MT64x128x64_W1x8_S8_C2x1
    MatrixInstruction: [64, 64, 16, 1]
    MIWaveGroup: [1, 2]
    MIWaveTile: [1, 1]
    WorkGroup: [32, 12, 1]
    MacroTile0: 64
    MacroTile1: 128
    DepthU: 64
    PrefetchGlobalRead: 8
    WavefrontSize: 32
    ClusterDim: [2, 1]
    GlobalSplitU: 1
    WorkGroupMapping: 8
    WorkGroupMappingXCC: 1
    BufferLoad: false
    BufferStore: false
    GlobalReadVectorWidthA: 1
    GlobalReadVectorWidthB: 1
    StoreVectorWidth: 1
    StaggerU: 0
  - SolutionIndex: 7
    SolutionNameMin: gemm_hopper_bf16_MT64x64x128_W1x4_S6_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_bf16_MT64x64x128_W1x4_S6
    MatrixInstruction: [64, 64, 16, 1]
    MIWaveGroup: [1, 1]
    MIWaveTile: [1, 1]
    WorkGroup: [32, 5, 1]
    MacroTile0: 64
    MacroTile1: 64
    DepthU: 128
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
  - SolutionIndex: 8
    SolutionNameMin: gemm_hopper_bf16_MT32x64x128_W1x4_S8_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_bf16_MT32x64x128_W1x4_S8
    MatrixInstruction: [32, 64, 16, 1]
    MIWaveGroup: [1, 1]
    MIWaveTile: [1, 1]
    WorkGroup: [32, 5, 1]
    MacroTile0: 32
    MacroTile1: 64
    DepthU: 128
    PrefetchGlobalRead: 8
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
- null
- null
- null
- null
- DeviceEfficiency
- FreeSize
