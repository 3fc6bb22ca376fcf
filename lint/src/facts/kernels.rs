//! The custom kernels that solutions may name.

use std::collections::HashMap;
use std::sync::OnceLock;

use gemmsmith_library::logic::KernelConfig;
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::{File, yaml};

use super::assembly::Assembly;
use super::problem::Problem;

type Read = Box<dyn Fn() -> Option<Vec<u8>> + Send + Sync>;

/// Assembly files by their stem. Each is read when a solution first names it.
#[derive(Default)]
pub struct Kernels {
    by_name: HashMap<String, Source>,
    /// Whether these are known to be all that there are.
    is_complete: bool,
    has_custom_kernel: OnceLock<bool>,
}

struct Source {
    read: Read,
    /// Whether the file's neighbours are known too.
    is_from_folder: bool,
    kernel: OnceLock<Option<Kernel>>,
}

/// What a kernel's file says to the solutions that name it.
pub(crate) struct Kernel {
    pub config: Option<KernelConfig>,
    pub problem: Option<Problem>,
    pub target: Option<String>,
}

impl Kernel {
    fn read(bytes: &[u8]) -> Option<Self> {
        let text = yaml::decode(bytes).ok()?;
        let file = File::assembly(text).ok()?;
        let config = KernelConfig::find(text, &file)
            .ok()
            .flatten()
            .map(|(config, _)| config);
        let problem = config
            .as_ref()
            .and_then(|config| config.record().node(Solution::ProblemType));
        Some(Self {
            problem: problem.and_then(Problem::read),
            target: Assembly::read(text, &file).target().map(str::to_owned),
            config,
        })
    }
}

impl Source {
    fn kernel(&self) -> Option<&Kernel> {
        self.kernel
            .get_or_init(|| Kernel::read(&(self.read)()?))
            .as_ref()
    }
}

impl Kernels {
    /// Adds an assembly file, unless one of this name is there. A name that none has is only
    /// reported once a folder with a custom kernel has been searched.
    pub fn add(
        &mut self,
        name: String,
        is_from_folder: bool,
        read: impl Fn() -> Option<Vec<u8>> + Send + Sync + 'static,
    ) {
        self.by_name.entry(name).or_insert_with(|| Source {
            read: Box::new(read),
            is_from_folder,
            kernel: OnceLock::new(),
        });
    }

    /// Says that no custom kernel exists but those added.
    pub fn complete(&mut self) {
        self.is_complete = true;
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Kernel> {
        self.by_name.get(name)?.kernel()
    }

    pub(crate) fn surely_lacks(&self, name: &str) -> bool {
        let is_custom = |source: &Source| {
            source.is_from_folder
                && source
                    .kernel()
                    .is_some_and(|kernel| kernel.config.is_some())
        };
        !self.by_name.contains_key(name)
            && (self.is_complete
                || *self
                    .has_custom_kernel
                    .get_or_init(|| self.by_name.values().any(is_custom)))
    }
}
