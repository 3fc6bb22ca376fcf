//! The kinds of fault that upstream has had to fix, and the rules that find each.

use crate::Rule::{self, *};

pub(crate) struct Fault {
    pub what: &'static str,
    pub rules: &'static [Rule],
    /// How far the rules go, if that is not all the way.
    pub limits: &'static str,
}

const fn fault(what: &'static str, rules: &'static [Rule]) -> Fault {
    Fault {
        what,
        rules,
        limits: "",
    }
}

impl Fault {
    const fn limited(self, limits: &'static str) -> Self {
        Self { limits, ..self }
    }
}

pub(crate) const FAULTS: &[Fault] = &[
    fault(
        "The header's architecture is not the folder's",
        &[ArchitectureFolder],
    ),
    fault("The schedule is another GPU's", &[ScheduleName]),
    fault(
        "A solution's ISA was copied from another target",
        &[IsaMismatch],
    ),
    fault("A CU variant has no `CUCount`", &[CuCountFolder]),
    fault("Sibling files list different devices", &[SiblingDevices]),
    fault("A device id is a placeholder or another GPU's", &[ChipId]),
    fault("A known chip reaches no library", &[ChipCoverage])
        .limited("Upstream's table of fallbacks is built in."),
    fault("The library type is not the folder's", &[LibraryTypeFolder]),
    fault("Exact sizes have nothing behind them", &[ExactOnly])
        .limited("By the runtime's predicates on chip and problem type, not those on sizes."),
    fault("Debris lies among logic", &[StrayFile]),
    fault(
        "`WorkGroupMappingXCC` does not fit the CU count",
        &[XccMapping],
    ),
    fault(
        "`KernArgsVersion` is stale",
        &[KernelArgsVersion, KernelNameClash],
    ),
    fault(
        "A removed parameter is left in logic",
        &[UnknownAssertion, MisspeltKey],
    )
    .limited("Other unknown keys are normal, and pass."),
    fault("A mapping repeats a key", &[DuplicateKey]),
    fault(
        "Solution indices are repeated or misplaced",
        &[DanglingRow, SolutionIndex],
    ),
    fault("One name stands for different code", &[KernelNameClash])
        .limited("By stored names and parameters; no code is generated and compared."),
    fault("A solution is repeated", &[RepeatedSolution]),
    fault("The bias workspace is wrong", &[BiasWorkspace]),
    fault("The generator rejects a solution", &[RejectedSolution])
        .limited("Ten of the generator's conditions, listed with the rule."),
    fault("A kernel lacks what its table offers", &[KernelProblemType]),
    fault(
        "Matrix-instruction metadata is inconsistent",
        &[MatrixMetadata, MatrixInstruction],
    ),
    fault(
        "A symbol is not the file's name",
        &[KernelSymbol, MissingKernel, IncompleteKernel],
    ),
    fault(
        "Support parameters are missing or misplaced",
        &[KernelConfig],
    ),
    fault(
        "The argument list is not what the host passes",
        &[KernelArguments],
    )
    .limited("By the metadata; instructions are not read."),
    fault("Two libraries claim one place", &[DatSharedPlace]),
    fault("A lazy child is missing", &[DatMissingChild]),
    fault(
        "Packages of different architectures overwrite each other",
        &[DatMapping, DatPackageClash, DatStaleTwin],
    ),
    fault(
        "Global indices collide or have gaps",
        &[DatIndex, DatMapping],
    ),
    fault("Indices change between builds", &[]).limited(
        "No one file shows this. \
         `codegen` writes the same bytes for any `--jobs` \
         ([test](../tests/e2e/rules_libraries.rs)), \
         and `diff` compares two builds.",
    ),
    fault(
        "The reader does not accept a name or a key",
        &[DatSchema, DatWrongType],
    ),
    fault(
        "A config's parameter is stale or misplaced",
        &[
            UnknownKey,
            MisspeltKey,
            ValueOutOfRange,
            MalformedConfig,
            ProblemSize,
        ],
    ),
    fault("The default architecture leaks out", &[UnknownArchitecture]),
    fault("No valid solution is possible", &[NoValidSolution]).limited("Matrix instructions only."),
];
