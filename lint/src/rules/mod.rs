//! The rules, one in each file. A file's first comment is its page of the manual, and the examples
//! in it are run as tests.

pub(crate) mod ambiguous_scalar;
pub(crate) mod architecture_folder;
pub(crate) mod bias_workspace;
pub(crate) mod chip_coverage;
pub(crate) mod chip_id;
pub(crate) mod cu_count_folder;
pub(crate) mod dangling_row;
pub(crate) mod dat_index;
pub(crate) mod dat_mapping;
pub(crate) mod dat_missing_child;
pub(crate) mod dat_package_clash;
pub(crate) mod dat_schema;
pub(crate) mod dat_shared_place;
pub(crate) mod dat_stale_twin;
pub(crate) mod dat_unreadable;
pub(crate) mod dat_wrong_type;
pub(crate) mod duplicate_key;
pub(crate) mod empty_stepping;
pub(crate) mod exact_only;
pub(crate) mod file_name;
pub(crate) mod header_layout;
pub(crate) mod incomplete_kernel;
pub(crate) mod incomplete_solution;
pub(crate) mod isa_mismatch;
pub(crate) mod kernel_args_version;
pub(crate) mod kernel_arguments;
pub(crate) mod kernel_config;
pub(crate) mod kernel_descriptor;
pub(crate) mod kernel_name_clash;
pub(crate) mod kernel_problem_type;
pub(crate) mod kernel_symbol;
pub(crate) mod library_type_folder;
pub(crate) mod logic_alias;
pub(crate) mod malformed_config;
pub(crate) mod malformed_logic;
pub(crate) mod malformed_row;
pub(crate) mod matrix_instruction;
pub(crate) mod matrix_metadata;
pub(crate) mod merge_conflict;
pub(crate) mod missing_kernel;
pub(crate) mod misspelt_key;
pub(crate) mod no_valid_solution;
pub(crate) mod problem_size;
pub(crate) mod problem_type_copy;
pub(crate) mod rejected_solution;
pub(crate) mod repeated_name;
pub(crate) mod repeated_parameter;
pub(crate) mod repeated_row;
pub(crate) mod repeated_solution;
pub(crate) mod schedule_name;
pub(crate) mod sibling_devices;
pub(crate) mod solution_index;
pub(crate) mod stray_file;
pub(crate) mod truncated_file;
pub(crate) mod type_mismatch;
pub(crate) mod unknown_architecture;
pub(crate) mod unknown_assertion;
pub(crate) mod unknown_key;
pub(crate) mod unreadable;
pub(crate) mod unused_solution;
pub(crate) mod value_out_of_range;
pub(crate) mod work_group;
pub(crate) mod xcc_mapping;
pub(crate) mod yaml_syntax;

use std::str::FromStr;

macro_rules! rules {
    ($($variant:ident, $name:literal, $file:literal, $summary:literal;)*) => {
        /// A kind of fault.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $summary] $variant,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in flags and output.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What it finds, in a line.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)* }
            }

            pub(crate) fn source(self) -> &'static str {
                match self { $(Self::$variant => include_str!($file),)* }
            }
        }
    };
}

rules! {
    Unreadable, "unreadable", "unreadable.rs", "A file cannot be opened, or is not UTF-8";
    YamlSyntax, "yaml-syntax", "yaml_syntax.rs", "A file is not YAML";
    MergeConflict, "merge-conflict", "merge_conflict.rs", "A file holds git's conflict markers";
    DuplicateKey, "duplicate-key", "duplicate_key.rs", "A mapping has a key twice";
    TypeMismatch, "type-mismatch", "type_mismatch.rs", "A value has the wrong type";
    AmbiguousScalar, "ambiguous-scalar", "ambiguous_scalar.rs", "Upstream's loaders read a value differently";
    ValueOutOfRange, "value-out-of-range", "value_out_of_range.rs", "A value is not among those that its parameter allows";
    MisspeltKey, "misspelt-key", "misspelt_key.rs", "A key is a slip away from a known one";
    TruncatedFile, "truncated-file", "truncated_file.rs", "Logic is cut short or empty";
    MalformedLogic, "malformed-logic", "malformed_logic.rs", "Logic lacks a part, or names an unknown library type";
    LogicAlias, "logic-alias", "logic_alias.rs", "Logic holds a YAML alias";
    UnknownArchitecture, "unknown-architecture", "unknown_architecture.rs", "Logic or a config names no real architecture";
    ArchitectureFolder, "architecture-folder", "architecture_folder.rs", "The architecture is not the folder's";
    ScheduleName, "schedule-name", "schedule_name.rs", "The schedule is not the architecture's";
    CuCountFolder, "cu-count-folder", "cu_count_folder.rs", "The CU count is not the folder's";
    LibraryTypeFolder, "library-type-folder", "library_type_folder.rs", "The library type is not the folder's";
    ChipId, "chip-id", "chip_id.rs", "A gfx950 device id is unknown or misplaced";
    ChipCoverage, "chip-coverage", "chip_coverage.rs", "A known gfx950 chip reaches no logic";
    EmptyStepping, "empty-stepping", "empty_stepping.rs", "The folder of a chip's stepping holds no logic";
    SiblingDevices, "sibling-devices", "sibling_devices.rs", "Files of one name list different devices";
    ExactOnly, "exact-only", "exact_only.rs", "Exact sizes have no general table behind them";
    StrayFile, "stray-file", "stray_file.rs", "A file that is not YAML lies among logic";
    FileName, "file-name", "file_name.rs", "A file's name contradicts its problem type";
    HeaderLayout, "header-layout", "header_layout.rs", "The header is not written as upstream's tools match it";
    UnknownAssertion, "unknown-assertion", "unknown_assertion.rs", "A solution has an unknown `Assert*` key";
    IncompleteSolution, "incomplete-solution", "incomplete_solution.rs", "A solution lacks a key that TensileLogic reads";
    IsaMismatch, "isa-mismatch", "isa_mismatch.rs", "A solution's ISA is not the file's";
    MatrixInstruction, "matrix-instruction", "matrix_instruction.rs", "A matrix instruction does not exist for the chip and type";
    MatrixMetadata, "matrix-metadata", "matrix_metadata.rs", "A derived key contradicts the matrix instruction";
    WorkGroup, "work-group", "work_group.rs", "A work group is impossible";
    XccMapping, "xcc-mapping", "xcc_mapping.rs", "WorkGroupMappingXCC does not fit the chip";
    KernelArgsVersion, "kernel-args-version", "kernel_args_version.rs", "Generated solutions pin an unusual KernArgsVersion";
    KernelNameClash, "kernel-name-clash", "kernel_name_clash.rs", "Different kernels have one name";
    BiasWorkspace, "bias-workspace", "bias_workspace.rs", "The bias workspace does not fit the problem type";
    RejectedSolution, "rejected-solution", "rejected_solution.rs", "Upstream's generator rejects a solution";
    ProblemTypeCopy, "problem-type-copy", "problem_type_copy.rs", "A solution's ProblemType is not the header's";
    SolutionIndex, "solution-index", "solution_index.rs", "A SolutionIndex is repeated or out of place";
    RepeatedSolution, "repeated-solution", "repeated_solution.rs", "A solution repeats an earlier one";
    RepeatedName, "repeated-name", "repeated_name.rs", "A solution's name or id is repeated";
    UnusedSolution, "unused-solution", "unused_solution.rs", "No row uses a solution";
    DanglingRow, "dangling-row", "dangling_row.rs", "A row points outside the solutions";
    MalformedRow, "malformed-row", "malformed_row.rs", "A row has the wrong shape";
    RepeatedRow, "repeated-row", "repeated_row.rs", "A table has a size twice";
    MissingKernel, "missing-kernel", "missing_kernel.rs", "A custom kernel that is named cannot be used";
    KernelProblemType, "kernel-problem-type", "kernel_problem_type.rs", "A custom kernel does not do what its logic offers";
    KernelSymbol, "kernel-symbol", "kernel_symbol.rs", "A kernel's symbols do not match its file";
    IncompleteKernel, "incomplete-kernel", "incomplete_kernel.rs", "A kernel lacks a part that the assembler or the runtime needs";
    KernelConfig, "kernel-config", "kernel_config.rs", "A `custom.config` lacks a required key";
    KernelArguments, "kernel-arguments", "kernel_arguments.rs", "A kernel's arguments overlap or overrun";
    KernelDescriptor, "kernel-descriptor", "kernel_descriptor.rs", "A kernel's descriptor contradicts its metadata";
    UnknownKey, "unknown-key", "unknown_key.rs", "A config has an unknown or misplaced key";
    MalformedConfig, "malformed-config", "malformed_config.rs", "A problem or a group of a config is malformed";
    ProblemSize, "problem-size", "problem_size.rs", "A size in a config is malformed";
    RepeatedParameter, "repeated-parameter", "repeated_parameter.rs", "A config names a parameter twice in one list";
    NoValidSolution, "no-valid-solution", "no_valid_solution.rs", "No matrix instruction of a group can work";
    DatUnreadable, "dat-unreadable", "dat_unreadable.rs", "A built library cannot be decoded";
    DatWrongType, "dat-wrong-type", "dat_wrong_type.rs", "A built library's value has the wrong wire type";
    DatSchema, "dat-schema", "dat_schema.rs", "A built library lacks a key, or has a name that the loader lacks";
    DatIndex, "dat-index", "dat_index.rs", "A built library's index is dangling or repeated";
    DatSharedPlace, "dat-shared-place", "dat_shared_place.rs", "A master's places and lazy files do not map one to one";
    DatMissingChild, "dat-missing-child", "dat_missing_child.rs", "A lazy file is missing or broken";
    DatMapping, "dat-mapping", "dat_mapping.rs", "A Mapping is missing or wrong";
    DatStaleTwin, "dat-stale-twin", "dat_stale_twin.rs", "An old `.dat.zlib` hides a `.dat`";
    DatPackageClash, "dat-package-clash", "dat_package_clash.rs", "Packages of two architectures have different files of one name";
}

impl Rule {
    /// Whether the rule is reported whatever the choice of rules, since no other can look at the file.
    pub fn always_runs(self) -> bool {
        matches!(self, Self::Unreadable | Self::YamlSyntax)
    }

    /// Whether the rule runs unless it is left out. The others run when they are asked for.
    pub fn is_default(self) -> bool {
        !matches!(self, Self::HeaderLayout | Self::IncompleteSolution)
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL
            .iter()
            .copied()
            .find(|rule| rule.name() == name)
            .ok_or_else(|| {
                let names = || Self::ALL.iter().map(|rule| rule.name());
                match misspelt_key::nearest(name, names()) {
                    Some(meant) => format!("there is no such rule; did you mean `{meant}`?"),
                    None => format!(
                        "there is no such rule; the rules are {}",
                        names().collect::<Vec<_>>().join(", ")
                    ),
                }
            })
    }
}
