//! The kinds of fault that upstream has had to fix, and the rules that find each.

use crate::Rule::{self, *};

/// A fault, its rules, and how far they go if that is not all the way.
pub(crate) type Kind = (&'static str, &'static [Rule], &'static str);

pub(crate) const KINDS: [Kind; 33] = [
    (
        "The header's architecture is not the folder's",
        &[ArchitectureFolder],
        "",
    ),
    ("The schedule is another GPU's", &[ScheduleName], ""),
    (
        "A solution's ISA was copied from another target",
        &[IsaMismatch],
        "",
    ),
    ("A CU variant has no `CUCount`", &[CuCountFolder], ""),
    (
        "Sibling files list different devices",
        &[SiblingDevices],
        "",
    ),
    (
        "A device id is a placeholder or another GPU's",
        &[ChipId],
        "",
    ),
    (
        "A known chip reaches no library",
        &[ChipCoverage],
        "The fallback table is upstream's of 2026, built in.",
    ),
    (
        "The library type is not the folder's",
        &[LibraryTypeFolder],
        "",
    ),
    (
        "Exact sizes have nothing behind them",
        &[ExactOnly],
        "By the runtime's predicates on chip and problem type, not those on sizes.",
    ),
    ("Debris lies among logic", &[StrayFile], ""),
    (
        "`WorkGroupMappingXCC` does not fit the CU count",
        &[XccMapping],
        "",
    ),
    (
        "`KernArgsVersion` is stale",
        &[KernelArgsVersion, KernelNameClash],
        "",
    ),
    (
        "A removed parameter is left in logic",
        &[UnknownAssertion, MisspeltKey],
        "Other unknown keys are normal, and pass.",
    ),
    ("A mapping repeats a key", &[DuplicateKey], ""),
    (
        "Solution indices are repeated or misplaced",
        &[DanglingRow, SolutionIndex],
        "",
    ),
    (
        "One name stands for different code",
        &[KernelNameClash],
        "By stored names and parameters; no code is generated and compared.",
    ),
    ("A solution is repeated", &[RepeatedSolution], ""),
    ("The bias workspace is wrong", &[BiasWorkspace], ""),
    (
        "The generator rejects a solution",
        &[RejectedSolution],
        "Ten of the generator's conditions, listed with the rule.",
    ),
    (
        "A kernel lacks what its table offers",
        &[KernelProblemType],
        "",
    ),
    (
        "Matrix-instruction metadata is inconsistent",
        &[MatrixMetadata, MatrixInstruction],
        "",
    ),
    (
        "A symbol is not the file's name",
        &[KernelSymbol, MissingKernel, IncompleteKernel],
        "",
    ),
    (
        "Support parameters are missing or misplaced",
        &[KernelConfig],
        "",
    ),
    (
        "The argument list is not what the host passes",
        &[KernelArguments],
        "By the metadata; instructions are not read.",
    ),
    ("Two libraries claim one place", &[DatSharedPlace], ""),
    ("A lazy child is missing", &[DatMissingChild], ""),
    (
        "Packages of different architectures overwrite each other",
        &[DatMapping, DatPackageClash, DatStaleTwin],
        "",
    ),
    (
        "Global indices collide or have gaps",
        &[DatIndex, DatMapping],
        "",
    ),
    (
        "Indices change between builds",
        &[],
        "No one file shows this. `codegen` writes the same bytes for any `--jobs` ([test](../tests/e2e/rules_libraries.rs)), and `diff` compares two builds.",
    ),
    (
        "The reader does not accept a name or a key",
        &[DatSchema, DatWrongType],
        "",
    ),
    (
        "A config's parameter is stale or misplaced",
        &[
            UnknownKey,
            MisspeltKey,
            ValueOutOfRange,
            MalformedConfig,
            ProblemSize,
        ],
        "",
    ),
    (
        "The default architecture leaks out",
        &[UnknownArchitecture],
        "",
    ),
    (
        "No valid solution is possible",
        &[NoValidSolution],
        "Matrix instructions only.",
    ),
];
