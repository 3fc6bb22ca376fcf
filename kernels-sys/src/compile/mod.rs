//! From a kernel to the image that a runtime loads, with whichever compiler the machine has.

mod cache;
mod clang;
mod resources;
mod rtc;

use std::path::PathBuf;
use std::sync::OnceLock;

pub use clang::Clang;
pub use resources::Resources;

use crate::{Arch, Error, Kernel, Result, Sources, failed_to};
use cache::Cache;
use rtc::Rtc;

/// Which images a runtime takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loader {
    Current,
    /// HIP before ROCm 6.3, which cannot load the code objects of version 6 that clang writes.
    BeforeVersion6,
}

impl Loader {
    pub(crate) fn check(self, image: &[u8]) -> Result<()> {
        // ELF's EI_ABIVERSION counts from code objects of version 2.
        if self == Self::BeforeVersion6 && image.get(8).is_some_and(|&abi| abi >= 4) {
            return Err(Error::Unavailable(
                "this code object needs ROCm 6.3 or later".into(),
            ));
        }
        Ok(())
    }
}

/// Sources, compilers and the cache of what they built.
pub struct Toolchain {
    sources: Sources,
    cache: Cache,
    prebuilt: Option<PathBuf>,
    clang: OnceLock<Result<Clang>>,
    nvrtc: OnceLock<Result<Rtc>>,
    hiprtc: OnceLock<Result<Rtc>>,
}

impl Toolchain {
    /// Compilers are looked for when they are first needed.
    pub fn new(sources: Sources) -> Self {
        Self {
            cache: Cache::new(cache::default_folder(), &sources),
            sources,
            prebuilt: None,
            clang: OnceLock::new(),
            nvrtc: OnceLock::new(),
            hiprtc: OnceLock::new(),
        }
    }

    /// Takes the images that `folder/<arch>/` holds in place of compiling them.
    #[must_use]
    pub fn with_prebuilt(self, folder: PathBuf) -> Self {
        Self {
            prebuilt: Some(folder),
            ..self
        }
    }

    /// The name of a kernel's image in such a folder.
    pub fn file_name(arch: Arch, kernel: &Kernel) -> String {
        format!("{kernel}.{}", if arch.is_amd() { "hsaco" } else { "ptx" })
    }

    /// AMD assembly or PTX, from clang.
    pub fn assembly(&self, arch: Arch, kernel: &Kernel) -> Result<String> {
        self.assembly_for(arch, kernel, Loader::Current)
    }

    fn assembly_for(&self, arch: Arch, kernel: &Kernel, loader: Loader) -> Result<String> {
        let (clang, source) = (self.clang()?, checked_source(arch, kernel)?);
        let mut flags = Clang::device_flags(arch);
        if loader == Loader::BeforeVersion6 {
            flags.push("-mcode-object-version=4".into());
        }
        let text = self
            .cache
            .get_or_build(&[clang.identity(), &flags.join(" "), &source], || {
                clang.compile(&self.sources, &source, &flags)
            })?;
        String::from_utf8(text).map_err(failed_to("read clang's output"))
    }

    /// The image that a runtime loads, made of such assembly.
    pub fn assemble(&self, arch: Arch, assembly: &str) -> Result<Vec<u8>> {
        if !arch.is_amd() {
            return Ok(assembly.into());
        }
        let clang = self.clang()?;
        self.cache
            .get_or_build(&[clang.identity(), arch.name(), assembly], || {
                clang.assemble(arch, assembly)
            })
    }

    /// The image for a real device: from NVRTC or hipRTC if that is installed, else from clang.
    pub fn image(&self, arch: Arch, kernel: &Kernel) -> Result<Vec<u8>> {
        self.image_for(arch, kernel, Loader::Current)
    }

    pub(crate) fn image_for(&self, arch: Arch, kernel: &Kernel, loader: Loader) -> Result<Vec<u8>> {
        if let Some(folder) = &self.prebuilt {
            let path = folder.join(arch.name()).join(Self::file_name(arch, kernel));
            if path.exists() {
                return std::fs::read(&path)
                    .map_err(failed_to(&format!("read {}", path.display())));
            }
        }
        let with_clang = || self.assemble(arch, &self.assembly_for(arch, kernel, loader)?);
        // A run-time compiler may be older than the architecture, so any failure falls to clang.
        let with_rtc = self
            .rtc_image(arch, kernel)
            .and_then(|image| loader.check(&image).map(|()| image));
        with_rtc.or_else(|first| {
            with_clang().map_err(|second| match (first, second) {
                (Error::Unavailable(first), Error::Unavailable(second)) => {
                    Error::Unavailable(format!("no compiler for {arch}: {first}; {second}"))
                }
                (first, Error::Unavailable(_)) => first,
                (_, second) => second,
            })
        })
    }

    /// The image from the vendor's run-time compiler.
    pub fn rtc_image(&self, arch: Arch, kernel: &Kernel) -> Result<Vec<u8>> {
        let rtc = if arch.is_amd() {
            self.hiprtc.get_or_init(Rtc::hiprtc)
        } else {
            self.nvrtc.get_or_init(Rtc::nvrtc)
        };
        let (rtc, source) = (
            rtc.as_ref().map_err(Error::clone)?,
            checked_source(arch, kernel)?,
        );
        let options = Rtc::options(arch);
        self.cache
            .get_or_build(&[rtc.identity(), &options.join(" "), &source], || {
                rtc.compile(&self.sources, &source, &options)
            })
    }

    /// A shared library with the kernel compiled for the host, under the sanitizers.
    pub(crate) fn emulated_image(&self, arch: Arch, kernel: &Kernel) -> Result<Vec<u8>> {
        let (clang, source) = (self.clang()?, checked_source(arch, kernel)?);
        let flags = Clang::emulated_kernel_flags();
        self.cache
            .get_or_build(&[clang.identity(), &flags.join(" "), &source], || {
                clang.compile(&self.sources, &source, &flags)
            })
    }

    /// The program that loads and runs such libraries.
    pub(crate) fn emulator_program(&self) -> Result<Vec<u8>> {
        let clang = self.clang()?;
        let recipe = Clang::emulator_flags()
            .map(|flags| flags.join(" "))
            .join("\n");
        self.cache.get_or_build(&[clang.identity(), &recipe], || {
            clang.build_emulator(&self.sources)
        })
    }

    fn clang(&self) -> Result<&Clang> {
        self.clang
            .get_or_init(Clang::find)
            .as_ref()
            .map_err(Error::clone)
    }
}

fn checked_source(arch: Arch, kernel: &Kernel) -> Result<String> {
    kernel
        .tiling()
        .map_or(Ok(()), |tiling| tiling.check(arch))?;
    Ok(kernel.source(arch))
}
