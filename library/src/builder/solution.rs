//! What a build keeps of each solution until the libraries are written.

use std::sync::Arc;

use gemmsmith_schema::keys::{InternalSupportParams as Support, Solution};
use gemmsmith_schema::wire::{
    CustomKernel, InternalArgsSupport, Predicate, ProblemType, SizeMapping,
};
use gemmsmith_schema::yaml::Error;

use super::naming::NameParts;
use super::predicates;
use super::resolve::{Context, Resolved};
use super::size_mapping::size_mapping;
use crate::logic::Parameters;

const NEWEST_ARGUMENTS: i32 = 3;

/// The parts of a solution that are its own, not its file's or the build's.
pub(super) struct Compiled {
    pub name: NameParts,
    pub assertions: Arc<[Predicate]>,
    pub limits: Arc<[Predicate]>,
    pub size_mapping: SizeMapping,
    pub support: InternalArgsSupport,
    pub task: Option<Predicate>,
    pub launch: Option<Box<CustomKernel>>,
    pub scale_format: Option<i32>,
    /// Where it starts in its file, in bytes.
    pub offset: u32,
    pub debug_kernel: bool,
    pub written_index: Option<i32>,
}

impl Compiled {
    pub fn new(parameters: &Parameters<'_, '_>, context: &Context<'_>) -> Result<Self, Error> {
        // The solution names the kernel, whatever that says of itself.
        let custom_name = Parameters {
            custom: None,
            ..*parameters
        }
        .kernel_name()
        .unwrap_or_default();
        let resolved = Resolved::new(parameters, custom_name, context)?;
        let problem = context.problem;
        let per_element = problem.compute.bytes();
        let reduces_bias = problem.use_bias != 0 && problem.gradient;
        let workspace = match &resolved.launch {
            Some(launch) => [
                launch.workspace_size_per_elem_c,
                launch.workspace_size_per_elem_bias,
            ]
            .map(Option::unwrap_or_default),
            None => [per_element, if reduces_bias { per_element } else { 0 }],
        };
        let support = support(&resolved, !custom_name.is_empty())?;
        let has_index = parameters
            .node_at(Solution::SolutionIndex.index())
            .is_some();
        Ok(Self {
            name: NameParts::new(&resolved, custom_name, &context.hardware.architecture)?,
            assertions: predicates::assertions(&resolved, workspace)?.into(),
            limits: predicates::limits(&resolved, problem, support.version)?.into(),
            size_mapping: size_mapping(&resolved, custom_name, workspace, context.matrix())?,
            support,
            task: predicates::task(&resolved, workspace),
            scale_format: scale_format(parameters)?,
            offset: parameters.solution.span().start() as u32,
            debug_kernel: parameters.get(Solution::DebugKernel)?.unwrap_or(false),
            written_index: has_index
                .then(|| parameters.number(Solution::SolutionIndex))
                .transpose()?,
            launch: resolved.launch.map(Box::new),
        })
    }

    /// Keeps one copy of the predicates that one of the last few `earlier` solutions has too.
    pub fn sharing_with(mut self, earlier: &[Self]) -> Self {
        let recent = || earlier.iter().rev().take(4);
        if let Some(same) = recent().find(|each| each.assertions == self.assertions) {
            self.assertions = Arc::clone(&same.assertions);
        }
        if let Some(same) = recent().find(|each| each.limits == self.limits) {
            self.limits = Arc::clone(&same.limits);
        }
        self
    }
}

fn support(solution: &Resolved<'_, '_, '_>, is_custom: bool) -> Result<InternalArgsSupport, Error> {
    let (parameters, runtime) = (solution.parameters, solution.parameters.runtime);
    let generated = runtime.knows(InternalArgsSupport::PERSISTENT_LOOP_ARGS_VERSION) && !is_custom;
    let fixes_split =
        generated || (runtime.rederives_solutions && runtime.keeps_split_from_stream_k);
    let along_curve = !parameters
        .get(Solution::SpaceFillingAlgo)?
        .unwrap_or_default()
        .is_empty();
    parameters.with_support(|support| {
        let mut arguments = InternalArgsSupport {
            version: support.number(Support::KernArgsVersion)?,
            gsu: support.require(Support::SupportUserGSU)?
                && !(fixes_split && solution.policy.is_persistent()),
            wgm: support.require(Support::SupportCustomWGM)?,
            stagger_u: support.require(Support::SupportCustomStaggerU)?,
            use_universal_args: support.require(Support::UseUniversalArgs)?,
            ..InternalArgsSupport::default()
        };
        arguments.persistent_loop_args_version = if generated {
            Some(solution.policy.whole_tiles.into())
        } else {
            let key = Support::PersistentLoopArgsVersion;
            support
                .get(key)?
                .map(|version| support.fit(key, version))
                .transpose()?
        };
        arguments.per_tile_extra_iters = support.get(Support::SupportStreamKPerTileExtraIters)?;
        arguments.use_sfc = support
            .get(Support::UseSFC)?
            .map(|stated| stated || along_curve);
        // Upstream generates such a kernel anew with today's arguments, whatever its logic says.
        if generated && solution.policy.whole_tiles {
            arguments.version = NEWEST_ARGUMENTS;
        }
        Ok(arguments.known_to(runtime))
    })
}

fn scale_format(parameters: &Parameters<'_, '_>) -> Result<Option<i32>, Error> {
    let layout = match parameters.get(Solution::MXScaleFormat)? {
        Some("HostPreSwizzle") => 1,
        Some("InMemorySwizzle") => 2,
        _ => 0,
    };
    Ok(parameters
        .runtime
        .knows(ProblemType::MX_SCALE_FORMAT)
        .then_some(layout))
}
