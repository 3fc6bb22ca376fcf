//! The metadata of hand-written kernels, which overrides the solutions that name them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use gemmsmith_schema::File;
use gemmsmith_schema::keys;
use gemmsmith_schema::overlay::Overlay;
use gemmsmith_schema::yaml;

use super::Options;
use super::types::TypeCheck;
use crate::logic::{KernelConfig, kernel_config};
use crate::{Error, is_own_kernel};

/// The custom kernels that a build can use. Each is read when a solution first names it.
pub struct CustomKernels {
    by_name: HashMap<String, Kernel>,
    /// Counts the solutions whose kernel was not found, if that is no error.
    missing: Option<AtomicUsize>,
}

struct Kernel {
    paths: Vec<PathBuf>,
    metadata: OnceLock<Result<Metadata, Error>>,
}

struct Metadata {
    config: KernelConfig,
    conversions: u64,
}

pub(super) enum Lookup<'k> {
    Found(&'k KernelConfig),
    NotNeeded,
    Missing,
}

impl CustomKernels {
    /// None: a solution that names one is an error.
    pub fn none() -> Self {
        Self::from_files(Vec::new())
    }

    /// These assembly files, each named by its stem.
    pub fn from_files(paths: Vec<PathBuf>) -> Self {
        let mut by_name = HashMap::new();
        for path in paths {
            let name = path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let kernel = by_name.entry(name).or_insert_with(|| Kernel {
                paths: Vec::new(),
                metadata: OnceLock::new(),
            });
            kernel.paths.push(path);
        }
        Self {
            by_name,
            missing: None,
        }
    }

    /// A solution whose kernel is not among these stands as its logic has it. That is good for
    /// asking what would be selected, but not for a library that will launch the kernel.
    pub fn or_as_written(self) -> Self {
        Self {
            missing: Some(AtomicUsize::new(0)),
            ..self
        }
    }

    /// How many solutions have been taken as written.
    pub fn taken_as_written(&self) -> usize {
        self.missing
            .as_ref()
            .map_or(0, |count| count.load(Ordering::Relaxed))
    }

    pub(super) fn find(&self, name: &str, options: &Options) -> Result<Lookup<'_>, Error> {
        if is_own_kernel(name) {
            return Ok(Lookup::NotNeeded);
        }
        let Some(kernel) = self.by_name.get(name) else {
            let counted = self
                .missing
                .as_ref()
                .map(|count| count.fetch_add(1, Ordering::Relaxed));
            return Ok(counted.map_or(Lookup::Missing, |_| Lookup::NotNeeded));
        };
        let metadata = kernel
            .metadata
            .get_or_init(|| kernel.read(options))
            .as_ref()
            .map_err(Error::clone)?;
        Ok(Lookup::Found(&metadata.config))
    }

    /// Values converted in the kernels read so far.
    pub(super) fn conversions(&self) -> u64 {
        let read = self
            .by_name
            .values()
            .filter_map(|kernel| kernel.metadata.get()?.as_ref().ok());
        read.map(|metadata| metadata.conversions).sum()
    }
}

impl Kernel {
    fn read(&self, options: &Options) -> Result<Metadata, Error> {
        let first = Metadata::read(&self.paths[0], options)?;
        for other in &self.paths[1..] {
            if Metadata::read(other, options)?.config.text() != first.config.text() {
                let cause = format!(
                    "{} has the same name and other metadata",
                    self.paths[0].display()
                );
                return Err(Error::about(other, cause));
            }
        }
        Ok(first)
    }
}

impl Metadata {
    fn read(path: &Path, options: &Options) -> Result<Self, Error> {
        let bytes = (options.reader)(path).map_err(|error| Error::about(path, error))?;
        Self::parse(&bytes, &options.overlay).map_err(|error| Error::within(path, &bytes, error))
    }

    fn parse(bytes: &[u8], overlay: &Overlay) -> Result<Self, yaml::Error> {
        let text = yaml::decode(bytes)?;
        let file = File::assembly(text)?;
        if let Some(error) = file.dangling_alias() {
            return Err(error);
        }
        let Some((config, root)) = KernelConfig::find(text, &file)? else {
            let cause = "a solution names this kernel, but it has no `custom.config`";
            return Err(yaml::Error::new(yaml::Span::default(), cause));
        };
        let conversions =
            TypeCheck::new(overlay, None, &mut |_| {}).run(root, keys::KERNEL_METADATA)?;
        // Looked up in the file, so that an error has its place there.
        if let Some(in_file) = kernel_config::config(root)? {
            kernel_config::require_arguments_version(&in_file)?;
        }
        Ok(Self {
            config,
            conversions,
        })
    }
}
