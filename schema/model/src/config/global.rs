//! Settings of a whole tuning run.

use std::collections::BTreeMap;

use schemars::JsonSchema;

use crate::annotations::all_optional;
use crate::values::{Anything, Number, OneOrMany};

/// How kernels are built, run and checked while tuning.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct GlobalParameters {
    /// Path of amd-smi.
    #[schemars(extend("default" = null))]
    AMDSMIPath: Option<String>,
    /// Targets; taken from the command line.
    Architecture: Anything,
    /// Builds with the address sanitizer.
    #[schemars(extend("default" = false))]
    AsanBuild: bool,
    /// Keeps debugging information in assembled kernels.
    #[schemars(extend("default" = false))]
    AsmDebug: bool,
    /// The assembler; taken from the command line.
    Assembler: Anything,
    /// How the client lays out batches.
    #[schemars(extend("default" = 0))]
    BatchMode: i64,
    /// How the client guards against accesses out of bounds.
    #[schemars(extend("default" = 0))]
    BoundsCheck: i64,
    /// The linker's kind of build id.
    #[schemars(extend("default" = "sha1"))]
    BuildIdKind: String,
    /// The C compiler; taken from the command line.
    CCompiler: Anything,
    /// Uses one buffer for C and D.
    #[schemars(extend("default" = false))]
    CEqualD: bool,
    /// Build type of the client.
    #[schemars(extend("default" = "Release"))]
    CMakeBuildType: String,
    /// C flags of the client.
    #[schemars(extend("default" = ""))]
    CMakeCFlags: String,
    /// C++ flags of the client.
    #[schemars(extend("default" = ""))]
    CMakeCXXFlags: String,
    /// Also writes a CSV file of the winners.
    #[schemars(extend("default" = false))]
    CSVExportWinner: bool,
    /// Merges the CSV rows of one problem.
    #[schemars(extend("default" = false))]
    CSVMergeSameProblemID: bool,
    /// Checks the size of assembled kernels.
    #[schemars(extend("default" = false))]
    CheckASMCodeSize: bool,
    /// Checks that the synchroniser buffer is left clear.
    #[schemars(extend("default" = true))]
    CheckSynchronizer: bool,
    /// A file to lock while the client runs.
    #[schemars(extend("default" = null))]
    ClientExecutionLockPath: Option<String>,
    /// How much the client prints.
    #[schemars(extend("default" = 3))]
    ClientLogLevel: i64,
    /// The C++ compiler given to CMake.
    #[schemars(extend("default" = null))]
    CmakeCxxCompiler: Option<String>,
    /// Version of the code object format; must be quoted.
    #[schemars(extend("default" = "4"))]
    CodeObjectVersion: String,
    /// Runs without a GPU.
    #[schemars(extend("default" = false))]
    CpuOnly: bool,
    /// The architecture assumed without a GPU.
    #[schemars(extend("default" = "gfx942"))]
    CpuOnlyArch: String,
    /// Worker processes; -1 takes all cores.
    #[schemars(extend("default" = -1))]
    CpuThreads: i64,
    /// The C++ compiler; taken from the command line.
    CxxCompiler: Anything,
    /// Seed of the random data.
    #[schemars(extend("default" = 0))]
    DataInitSeed: i64,
    /// Pattern of the test data for A.
    #[schemars(extend("default" = -1))]
    DataInitTypeA: i64,
    /// Pattern of the test data for both A and B.
    #[schemars(extend("default" = 3))]
    DataInitTypeAB: i64,
    /// Pattern of the test data for alpha.
    #[schemars(extend("default" = 2))]
    DataInitTypeAlpha: i64,
    /// Pattern of the test data for B.
    #[schemars(extend("default" = -1))]
    DataInitTypeB: i64,
    /// Pattern of the test data for beta.
    #[schemars(extend("default" = 2))]
    DataInitTypeBeta: i64,
    /// Pattern of the test data for the bias.
    #[schemars(extend("default" = 3))]
    DataInitTypeBias: i64,
    /// Pattern of the test data for C.
    #[schemars(extend("default" = 3))]
    DataInitTypeC: i64,
    /// Pattern of the test data for D.
    #[schemars(extend("default" = 0))]
    DataInitTypeD: i64,
    /// Pattern of the test data for E.
    #[schemars(extend("default" = 0))]
    DataInitTypeE: i64,
    /// Pattern of the test data for the gate.
    #[schemars(extend("default" = 3))]
    DataInitTypeGate: i64,
    /// Pattern of the test data for A's block scales.
    #[schemars(extend("default" = 1))]
    DataInitTypeMXSA: i64,
    /// Pattern of the test data for B's block scales.
    #[schemars(extend("default" = 1))]
    DataInitTypeMXSB: i64,
    /// Pattern of the test data for A's scale.
    #[schemars(extend("default" = 2))]
    DataInitTypeScaleA: i64,
    /// Pattern of the test data for the vector of alphas.
    #[schemars(extend("default" = 3))]
    DataInitTypeScaleAlphaVec: i64,
    /// Pattern of the test data for B's scale.
    #[schemars(extend("default" = 2))]
    DataInitTypeScaleB: i64,
    /// Pattern of the test data for C's scale.
    #[schemars(extend("default" = 2))]
    DataInitTypeScaleC: i64,
    /// Pattern of the test data for D's scale.
    #[schemars(extend("default" = 2))]
    DataInitTypeScaleD: i64,
    /// Arguments of the activation.
    #[schemars(extend("default" = [2.0, 2.0]))]
    DataInitValueActivationArgs: Vec<Number>,
    /// The GPU; taken from the command line.
    Device: Anything,
    /// Leaves comments out of generated assembly.
    #[schemars(extend("default" = false))]
    DisableAsmComments: bool,
    /// Keeps the StinkyTofu optimiser from placing waits.
    #[schemars(extend("default" = true))]
    DisableSTWaitCnt: bool,
    /// Writes the tensors to files.
    #[schemars(extend("default" = false))]
    DumpTensors: bool,
    /// Marks the main loop for thread traces.
    #[schemars(extend("default" = false))]
    EmitMainloopTraceMarker: bool,
    /// Adds code that reports occupancy.
    #[schemars(extend("default" = false))]
    EmitOccupancyProbe: bool,
    /// Enables fused all-to-all; taken from the command line.
    EnableGemmA2AFusion: Anything,
    /// Emits profiler markers.
    #[schemars(extend("default" = false))]
    EnableMarker: bool,
    /// Launches between two synchronisations.
    #[schemars(extend("default" = 1))]
    EnqueuesPerSync: i64,
    /// Whether a failed validation ends the run.
    #[schemars(extend("default" = 1))]
    ExitOnFails: i64,
    /// Includes experimental logic; taken from the command line.
    Experimental: Anything,
    /// Keeps kernels that fail to generate; taken from the command line.
    ForceGenerateKernel: Anything,
    /// Benchmarks again although results exist.
    #[schemars(extend("default" = true))]
    ForceRedoBenchmarkProblems: bool,
    /// Builds the client again although it exists.
    #[schemars(extend("default" = true))]
    ForceRedoLibraryClient: bool,
    /// Writes the logic again although it exists.
    #[schemars(extend("default" = true))]
    ForceRedoLibraryLogic: bool,
    /// Writes a table from indices to logic files; taken from the command line.
    GenSolTable: Anything,
    /// Stops once the kernels are generated.
    #[schemars(extend("default" = false))]
    GenerateSourcesAndExit: bool,
    /// Skips solutions that fill a smaller share of their tiles.
    #[schemars(extend("default" = 0.0))]
    GranularityThreshold: f64,
    /// Records clocks and temperature.
    #[schemars(extend("default" = true))]
    HardwareMonitor: bool,
    /// Version of the HIP compiler.
    #[schemars(extend("default" = "0.0.0"))]
    HipClangVersion: String,
    /// Policies to benchmark for hybrid work assignment.
    #[schemars(extend("default" = ["Default"]))]
    HybridAssignmentPolicy: OneOrMany<String>,
    /// Targets as major, minor and step.
    #[schemars(extend("default" = []))]
    ISA: Vec<Vec<i64>>,
    /// Copies of the code to rotate through, against the instruction cache.
    #[schemars(extend("default" = 0))]
    IcacheRotateCopies: i64,
    /// Size of the instruction cache to rotate past.
    #[schemars(extend("default" = 64))]
    IcacheRotateSize: i64,
    /// Keeps temporary build files.
    #[schemars(extend("default" = false))]
    KeepBuildTmp: bool,
    /// Times with device events.
    #[schemars(extend("default" = false))]
    KernelTime: bool,
    /// Writes the lazy layout.
    #[schemars(extend("default" = false))]
    LazyLibraryLoading: bool,
    /// Format of the libraries: `yaml` or `msgpack`.
    #[schemars(extend("default" = "yaml"))]
    LibraryFormat: String,
    /// Adds names to the library update file.
    #[schemars(extend("default" = false))]
    LibraryUpdateComment: bool,
    /// File that receives the winners as table rows.
    #[schemars(extend("default" = ""))]
    LibraryUpdateFile: String,
    /// Pattern of the logic files to read; taken from the command line.
    LogicFilter: Anything,
    /// Format of the logic files.
    #[schemars(extend("default" = "yaml"))]
    LogicFormat: String,
    /// Folder of the logic; taken from the command line.
    LogicPath: Anything,
    /// Whether block-scaled test data comes from the MX generator.
    #[schemars(extend("default" = null))]
    MXDataGenerator: Option<bool>,
    /// Layout of the client's block scales.
    #[schemars(extend("default" = 0))]
    MXScaleFormat: i64,
    /// Most launches between two synchronisations; -1 sets no limit.
    #[schemars(extend("default" = -1))]
    MaxEnqueuesPerSync: i64,
    /// Most bytes of workspace.
    #[schemars(extend("default" = 134217728))]
    MaxWorkspaceSize: i64,
    /// Fewest operations between two synchronisations.
    #[schemars(extend("default" = 1))]
    MinFlopsPerSync: i64,
    /// The oldest TensileLite that reads this config.
    #[schemars(extend("default" = "0.0.0"))]
    MinimumRequiredVersion: Anything,
    /// Times that the whole benchmark is repeated.
    #[schemars(extend("default" = 1))]
    NumBenchmarks: i64,
    /// Results compared with the reference; -1 is all.
    #[schemars(extend("default" = 128))]
    NumElementsToValidate: i64,
    /// Results of the winner compared with the reference.
    #[schemars(extend("default" = 0))]
    NumElementsToValidateWinner: i64,
    /// Launches before the timed ones.
    #[schemars(extend("default" = 0))]
    NumWarmups: i64,
    /// The offload bundler; taken from the command line.
    OffloadBundler: Anything,
    /// The output folder; taken from the command line.
    OutputPath: Anything,
    /// GPUs that benchmark at once.
    #[schemars(extend("default" = 1))]
    ParallelGpuExecution: i64,
    /// Performance model: L2 read bandwidth over memory's.
    #[schemars(extend("default" = 2))]
    PerfModelL2ReadBwMul: i64,
    /// Performance model: share of reads that hit L2.
    #[schemars(extend("default" = 0.0))]
    PerfModelL2ReadHits: f64,
    /// Performance model: share of writes that hit L2.
    #[schemars(extend("default" = 0.15))]
    PerfModelL2WriteHits: f64,
    /// Performance model: share of the read bandwidth reached.
    #[schemars(extend("default" = 0.85))]
    PerfModelReadEfficiency: f64,
    /// What tuning maximises.
    #[schemars(extend("default" = "DeviceEfficiency"))]
    PerformanceMetric: String,
    /// Fixes the GPU's clocks while benchmarking.
    #[schemars(extend("default" = false))]
    PinClocks: bool,
    /// Times each kernel by its own events.
    #[schemars(extend("default" = true))]
    PreciseKernelTime: bool,
    /// Share of the predicted best solutions to benchmark; above 1 is all.
    #[schemars(extend("default" = 2.0))]
    PredictionThreshold: f64,
    /// Prints the commands that build kernels.
    #[schemars(extend("default" = false))]
    PrintCodeCommands: bool,
    /// Prints index assignments; taken from the command line.
    PrintIndexAssignmentInfo: Anything,
    /// Prints each kernel's LDS layout.
    #[schemars(extend("default" = false))]
    PrintLDSLayout: bool,
    /// How much is printed; taken from the command line.
    PrintLevel: Anything,
    /// Prints why solutions are rejected; read apart from the rest.
    PrintSolutionRejectionReason: Anything,
    /// When the client prints A.
    #[schemars(extend("default" = 0))]
    PrintTensorA: i64,
    /// When the client prints D's absolute maximum.
    #[schemars(extend("default" = 0))]
    PrintTensorAmaxD: i64,
    /// When the client prints B.
    #[schemars(extend("default" = 0))]
    PrintTensorB: i64,
    /// When the client prints the bias.
    #[schemars(extend("default" = 0))]
    PrintTensorBias: i64,
    /// When the client prints C.
    #[schemars(extend("default" = 0))]
    PrintTensorC: i64,
    /// When the client prints D.
    #[schemars(extend("default" = 0))]
    PrintTensorD: i64,
    /// When the client prints the gate.
    #[schemars(extend("default" = 0))]
    PrintTensorGate: i64,
    /// When the client prints the reference result.
    #[schemars(extend("default" = 0))]
    PrintTensorRef: i64,
    /// When the client prints the vector of alphas.
    #[schemars(extend("default" = 0))]
    PrintTensorScaleAlphaVec: i64,
    /// Prints only solutions that become the fastest.
    #[schemars(extend("default" = false))]
    PrintWinnersOnly: bool,
    /// Keeps the untouched copies of the inputs on the GPU.
    #[schemars(extend("default" = true))]
    PristineOnGPU: bool,
    /// Which two of four elements sparse test data keeps.
    #[schemars(extend("default" = 0))]
    PruneSparseMode: i64,
    /// Profiles the Python code.
    #[schemars(extend("default" = false))]
    PythonProfile: bool,
    /// Hardware counters to collect.
    #[schemars(extend("default" = null))]
    RocProfCounter: Option<String>,
    /// Megabytes of buffers to rotate through, against the caches.
    #[schemars(extend("default" = 0))]
    RotatingBufferSize: i64,
    /// How rotating buffers are laid out.
    #[schemars(extend("default" = 0))]
    RotatingMode: i64,
    /// The client's GPU runtime.
    #[schemars(extend("enum" = ["HIP", "HSA"], "default" = "HIP"))]
    RuntimeLanguage: String,
    /// Writes one library for each architecture.
    #[schemars(extend("default" = false))]
    SeparateArchitectures: bool,
    /// Shows progress bars.
    #[schemars(extend("default" = true))]
    ShowProgressBar: bool,
    /// Skips solutions whose warm-up falls below this share of the best.
    #[schemars(extend("default" = 0.0))]
    SkipSlowSolutionRatio: f64,
    /// Pause between benchmarks, as a percentage of their time.
    #[schemars(extend("default" = 300))]
    SleepPercent: i64,
    /// How solutions are pruned from the logic.
    #[schemars(extend("default" = 1))]
    SolutionSelectionAlg: i64,
    /// Devices that a problem is split over.
    #[schemars(extend("default" = 1))]
    SplitDevices: i64,
    /// The dimension that is split over devices.
    #[schemars(extend("default" = "M"))]
    SplitDim: String,
    /// How A is placed on the devices of a split.
    #[schemars(extend("default" = "Replicated"))]
    SplitPlacementA: String,
    /// How B is placed on the devices of a split.
    #[schemars(extend("default" = "Replicated"))]
    SplitPlacementB: String,
    /// How C is placed on the devices of a split.
    #[schemars(extend("default" = "Replicated"))]
    SplitPlacementC: String,
    /// How D is placed on the devices of a split.
    #[schemars(extend("default" = "Replicated"))]
    SplitPlacementD: String,
    /// Folder for the StinkyTofu optimiser's cost reports.
    #[schemars(extend("default" = ""))]
    StinkyTofuCostOutputDir: String,
    /// How much the StinkyTofu optimiser prints.
    #[schemars(extend("default" = 0))]
    StinkyTofuDebugLevel: i64,
    /// StinkyTofu passes to debug.
    #[schemars(extend("default" = ""))]
    StinkyTofuDebugPass: String,
    /// Prints the StinkyTofu optimiser's remarks.
    #[schemars(extend("default" = false))]
    StinkyTofuEnableRemarks: bool,
    /// Options given to the StinkyTofu optimiser.
    #[schemars(extend("default" = {}))]
    StinkyTofuModuleOptions: BTreeMap<String, Anything>,
    /// File for the instruction order around StinkyTofu passes.
    #[schemars(extend("default" = ""))]
    StinkyTofuPassOrderSnapshotJson: String,
    /// StinkyTofu passes after which the code is printed.
    #[schemars(extend("default" = ""))]
    StinkyTofuPrintAfterPass: String,
    /// StinkyTofu passes before which the code is printed.
    #[schemars(extend("default" = ""))]
    StinkyTofuPrintBeforePass: String,
    /// Prints the StinkyTofu register allocation.
    #[schemars(extend("default" = false))]
    StinkyTofuRegisterAllocationDump: bool,
    /// Times the StinkyTofu passes.
    #[schemars(extend("default" = false))]
    StinkyTofuTimePasses: bool,
    /// Modes to benchmark for hybrid Stream-K.
    #[schemars(extend("default" = [0]))]
    StreamKHybridMode: OneOrMany<i64>,
    /// Timed groups of launches in one benchmark.
    #[schemars(extend("default" = 1))]
    SyncsPerBenchmark: i64,
    /// Reports where the run's own time goes.
    #[schemars(extend("default" = false))]
    TimingInstrumentation: bool,
    /// Whether every row must be summed in one order.
    #[schemars(extend("default" = -1))]
    UniformSummationOrder: i64,
    /// Compresses code objects; taken from the command line.
    UseCompression: Anything,
    /// Stores efficiency instead of GFLOP/s in the logic.
    #[schemars(extend("default" = true))]
    UseEffLike: bool,
    /// Passes grouped arguments in device memory.
    #[schemars(extend("default" = false))]
    UseUserArgs: bool,
    /// Validates after the timed launches.
    #[schemars(extend("default" = false))]
    ValidateAfterEnqueues: bool,
    /// Checks the metadata of custom kernels.
    #[schemars(extend("default" = false))]
    ValidateMetadata: bool,
    /// Most wrong results to print.
    #[schemars(extend("default" = 4))]
    ValidationMaxToPrint: i64,
    /// Prints right results too.
    #[schemars(extend("default" = false))]
    ValidationPrintValids: bool,
    /// Device counts to run.
    #[schemars(extend("default" = []))]
    WorldFilter: Vec<Anything>,
}
