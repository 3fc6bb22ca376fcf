- {MinimumRequiredVersion: 4.33.0}
- tuned
- sm_90
- [Device 2330]
- OperationType: GEMM
  DataType: 4
  DestDataType: 4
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
    SolutionNameMin: gemm_hopper_f16_MT64x64x128_W1x4_S6_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_f16_MT64x64x128_W1x4_S6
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
  - SolutionIndex: 1
    SolutionNameMin: gemm_hopper_f16_MT16x64x128_W1x4_S8_GSU1_WGM4_XCC1
    CustomKernelName: gemm_hopper_f16_MT16x64x128_W1x4_S8
    MatrixInstruction: [16, 64, 16, 1]
    MIWaveGroup: [1, 1]
    MIWaveTile: [1, 1]
    WorkGroup: [32, 5, 1]
    MacroTile0: 16
    MacroTile1: 64
    DepthU: 128
    PrefetchGlobalRead: 8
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
    SolutionNameMin: gemm_hopper_f16_MT64x128x64_W1x8_S8_C2x1_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_f16_MT64x128x64_W1x8_S8_C2x1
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
  - SolutionIndex: 3
    SolutionNameMin: gemm_hopper_f16_MT128x64x64_W1x4_S8_GSU2_WGM16_XCC1
    CustomKernelName: gemm_hopper_f16_MT128x64x64_W1x4_S8
    MatrixInstruction: [128, 64, 16, 1]
    MIWaveGroup: [1, 1]
    MIWaveTile: [1, 1]
    WorkGroup: [32, 5, 1]
    MacroTile0: 128
    MacroTile1: 64
    DepthU: 64
    PrefetchGlobalRead: 8
    WavefrontSize: 32
    GlobalSplitU: 2
    WorkGroupMapping: 16
    WorkGroupMappingXCC: 1
    BufferLoad: false
    BufferStore: false
    GlobalReadVectorWidthA: 1
    GlobalReadVectorWidthB: 1
    StoreVectorWidth: 1
    StaggerU: 0
  - SolutionIndex: 4
    SolutionNameMin: gemm_hopper_f16_MT64x128x64_W1x8_S8_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_f16_MT64x128x64_W1x8_S8
    MatrixInstruction: [64, 64, 16, 1]
    MIWaveGroup: [1, 2]
    MIWaveTile: [1, 1]
    WorkGroup: [32, 12, 1]
    MacroTile0: 64
    MacroTile1: 128
    DepthU: 64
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
  - SolutionIndex: 5
    SolutionNameMin: gemm_hopper_f16_MT128x256x64_W1x8_S4_C1x2_GSU1_WGM4_XCC1
    CustomKernelName: gemm_hopper_f16_MT128x256x64_W1x8_S4_C1x2
    MatrixInstruction: [128, 64, 16, 1]
    MIWaveGroup: [1, 2]
    MIWaveTile: [1, 2]
    WorkGroup: [32, 12, 1]
    MacroTile0: 128
    MacroTile1: 256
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
  - SolutionIndex: 6
    SolutionNameMin: gemm_hopper_f16_MT256x128x64_W1x8_S4_C1x2_GSU1_WGM4_XCC1
    CustomKernelName: gemm_hopper_f16_MT256x128x64_W1x8_S4_C1x2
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
    WorkGroupMapping: 4
    WorkGroupMappingXCC: 1
    BufferLoad: false
    BufferStore: false
    GlobalReadVectorWidthA: 1
    GlobalReadVectorWidthB: 1
    StoreVectorWidth: 1
    StaggerU: 0
  - SolutionIndex: 7
    SolutionNameMin: gemm_hopper_f16_MT32x64x128_W1x4_S8_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_f16_MT32x64x128_W1x4_S8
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
  - SolutionIndex: 8
    SolutionNameMin: gemm_hopper_f16_MT64x128x64_W1x8_S8_GSU2_WGM8_XCC1
    CustomKernelName: gemm_hopper_f16_MT64x128x64_W1x8_S8
    MatrixInstruction: [64, 64, 16, 1]
    MIWaveGroup: [1, 2]
    MIWaveTile: [1, 1]
    WorkGroup: [32, 12, 1]
    MacroTile0: 64
    MacroTile1: 128
    DepthU: 64
    PrefetchGlobalRead: 8
    WavefrontSize: 32
    GlobalSplitU: 2
    WorkGroupMapping: 8
    WorkGroupMappingXCC: 1
    BufferLoad: false
    BufferStore: false
    GlobalReadVectorWidthA: 1
    GlobalReadVectorWidthB: 1
    StoreVectorWidth: 1
    StaggerU: 0
  - SolutionIndex: 9
    SolutionNameMin: gemm_hopper_f16_MT256x128x64_W1x8_S4_C1x2_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_f16_MT256x128x64_W1x8_S4_C1x2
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
  - SolutionIndex: 10
    SolutionNameMin: gemm_hopper_f16_MT256x128x64_W1x8_S4_GSU1_WGM16_XCC1
    CustomKernelName: gemm_hopper_f16_MT256x128x64_W1x8_S4
    MatrixInstruction: [256, 64, 16, 1]
    MIWaveGroup: [1, 2]
    MIWaveTile: [1, 1]
    WorkGroup: [32, 12, 1]
    MacroTile0: 256
    MacroTile1: 128
    DepthU: 64
    PrefetchGlobalRead: 4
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
  - SolutionIndex: 11
    SolutionNameMin: gemm_hopper_f16_MT256x128x64_W1x8_S4_C1x2_GSU1_WGM16_XCC1
    CustomKernelName: gemm_hopper_f16_MT256x128x64_W1x8_S4_C1x2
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
    WorkGroupMapping: 16
    WorkGroupMappingXCC: 1
    BufferLoad: false
    BufferStore: false
    GlobalReadVectorWidthA: 1
    GlobalReadVectorWidthB: 1
    StoreVectorWidth: 1
    StaggerU: 0
  - SolutionIndex: 12
    SolutionNameMin: gemm_hopper_f16_MT192x256x64_W1x8_S3_C2x1_GSU1_WGM16_XCC1
    CustomKernelName: gemm_hopper_f16_MT192x256x64_W1x8_S3_C2x1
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
    WorkGroupMapping: 16
    WorkGroupMappingXCC: 1
    BufferLoad: false
    BufferStore: false
    GlobalReadVectorWidthA: 1
    GlobalReadVectorWidthB: 1
    StoreVectorWidth: 1
    StaggerU: 0
  - SolutionIndex: 13
    SolutionNameMin: gemm_hopper_f16_MT112x64x128_W1x4_S4_GSU1_WGM8_XCC1
    CustomKernelName: gemm_hopper_f16_MT112x64x128_W1x4_S4
    MatrixInstruction: [112, 64, 16, 1]
    MIWaveGroup: [1, 1]
    MIWaveTile: [1, 1]
    WorkGroup: [32, 5, 1]
    MacroTile0: 112
    MacroTile1: 64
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
- - [[1, 8192, 1, 8192], [0, 2834.5]]
  - [[16, 4096, 1, 4096], [1, 39773.0]]
  - [[16, 14336, 1, 4096], [2, 44309.5]]
  - [[128, 4096, 1, 14336], [3, 307747.2]]
  - [[1024, 1024, 1, 1024], [4, 340145.0]]
  - [[2048, 2048, 1, 2048], [5, 598904.8]]
  - [[2048, 6144, 1, 4096], [6, 648786.6]]
  - [[4096, 16, 1, 4096], [7, 39004.2]]
  - [[4096, 128, 1, 14336], [8, 308445.2]]
  - [[4096, 4096, 1, 4096], [9, 652730.6]]
  - [[4096, 4096, 1, 14336], [10, 677287.0]]
  - [[4096, 14336, 1, 4096], [11, 673705.3]]
  - [[6144, 2048, 1, 4096], [12, 663110.6]]
  - [[8192, 1, 1, 8192], [0, 2884.8]]
  - [[8192, 8192, 1, 8192], [10, 705205.7]]
  - [[14336, 16, 1, 4096], [13, 44688.2]]
  - [[14336, 4096, 1, 4096], [10, 665680.0]]
- null
- null
- DeviceEfficiency
- Equality
