//! Whether the code objects beside a library hold the kernels that it names.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::consequence::Role;
use super::faults::shortened;
use super::installation::Check;
use super::{Effect, Finding, Kind, Summary};
use crate::installed::{CodeObject, CodeObjectReader, File, Installation, Value, name};

/// A solution's kernel. Names are long and many, so one is only read again if it is to be reported.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kernel {
    pub digest: u64,
    /// The solution's position.
    pub position: u32,
    /// Whether the solution has another name than its kernel.
    pub is_named_apart: bool,
    pub is_source: bool,
}

impl Kernel {
    /// The solution's key that names it.
    fn key(&self) -> &'static str {
        if self.is_named_apart {
            "kernelName"
        } else {
            "name"
        }
    }
}

pub(super) fn digest(name: &[u8]) -> u64 {
    xxh3_64(name)
}

/// A folder in which code objects lie. One with none is a build that is yet to get them.
struct Folder<'c> {
    installation: Installation,
    code_objects: Vec<PathBuf>,
    /// The lazy masters' architectures, each with the stems of its children.
    masters: Vec<(String, HashSet<String>)>,
    libraries: Vec<&'c Summary>,
}

pub(super) fn check(given: &[Summary], check: &Check<'_>) -> Vec<Finding> {
    let mut by_folder: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for file in given.iter().chain(&check.consulted) {
        let has_kernels = !file.kernels.is_empty() && name::is_upstreams(file.stem());
        if file.fatal.is_none() && (has_kernels || file.stem() == name::OPERATIONS) {
            let libraries = by_folder.entry(file.folder()).or_default();
            libraries.insert(file.stem(), file);
        }
    }
    let mut findings = Vec::new();
    for (path, libraries) in by_folder {
        let Some(folder) = Folder::at(path, libraries.into_values().collect(), check) else {
            continue;
        };
        let each = folder.libraries.par_iter();
        let each = each.map_init(CodeObjectReader::default, |reader, library| {
            folder.library(library, reader)
        });
        findings.extend(each.collect::<Vec<_>>().concat());
        findings.extend(folder.helpers());
    }
    // A code object that was given has reported its own faults, and another is reported once.
    let mut broken = HashSet::new();
    findings.retain(|each| {
        each.kind != Kind::BrokenCodeObject
            || (!check.given.contains_key(each.path.as_path()) && broken.insert(each.path.clone()))
    });
    findings
}

impl<'c> Folder<'c> {
    fn at(path: &Path, libraries: Vec<&'c Summary>, check: &Check<'_>) -> Option<Self> {
        let installation = Installation::at(path);
        let mut code_objects = installation.files();
        code_objects.retain(|file| name::is_code_object(file));
        if !code_objects
            .iter()
            .any(|file| name::is_upstreams_code_object(file))
        {
            return None;
        }
        let master = |path| {
            let master = check.summary(path);
            let architecture = name::architecture(master.stem())?.to_owned();
            let children = master.children.iter().map(|(stem, _)| stem.clone());
            Some((architecture, children.collect()))
        };
        let masters = installation.lazy_masters().into_iter().filter_map(master);
        Some(Self {
            masters: masters.collect(),
            installation,
            code_objects,
            libraries,
        })
    }

    /// The architectures that load the child with this stem.
    fn users<'f>(&'f self, stem: &'f str) -> Vec<&'f str> {
        if let Some(own) = name::architecture(stem) {
            return vec![own];
        }
        let masters = self.masters.iter().filter(|(_, all)| all.contains(stem));
        masters.map(|(architecture, _)| &**architecture).collect()
    }

    fn library(&self, library: &Summary, reader: &mut CodeObjectReader) -> Vec<Finding> {
        let mut search = Search {
            installation: &self.installation,
            reader,
            library,
            findings: Vec::new(),
        };
        let stem = library.stem();
        let own = name::architecture(stem);
        if stem == name::OPERATIONS {
            search.operations(&self.masters);
        } else if library.role() == Role::Master {
            search.in_any_of(&self.code_objects, own);
        } else {
            let (source, assembly): (Vec<_>, Vec<_>) =
                library.kernels.iter().partition(|kernel| kernel.is_source);
            search.in_file(&name::assembly_kernels(stem), own, &assembly);
            for user in self.users(stem) {
                let shared_with = own.is_none().then_some(user);
                search.in_file(
                    &name::source_kernels(stem, shared_with),
                    Some(user),
                    &source,
                );
            }
        }
        search.findings
    }

    /// One finding for each architecture that needs helper kernels, and has none.
    fn helpers(&self) -> Vec<Finding> {
        let mut needs = BTreeMap::new();
        for &library in &self.libraries {
            let Some(position) = library.needs_helpers else {
                continue;
            };
            for user in self.users(library.stem()) {
                needs.entry(user).or_insert((library, position));
            }
        }
        let mut findings = Vec::new();
        for (architecture, (library, position)) in needs {
            let files = self.installation.helper_code_objects(architecture);
            if files.is_empty() {
                let message = format!(
                    "a split K needs the kernels of {}, which is not beside this file",
                    name::helper_kernels(architecture)
                );
                let field = format!(".solutions[{position}].sizeMapping.globalSplitU");
                let kind = Kind::MissingCodeObject;
                findings.push(library.finding(&field, kind, message, Effect::FailsLaunch));
            }
            for file in files {
                if let Err(error) = CodeObjectReader::default().read(&self.installation, &file) {
                    findings.push(broken(library, error));
                }
            }
        }
        findings
    }
}

fn broken(library: &Summary, error: crate::Error) -> Finding {
    Finding {
        path: error.path,
        ..library.finding(
            "",
            Kind::BrokenCodeObject,
            error.message,
            Effect::FailsLaunch,
        )
    }
}

/// The digests of the kernels that a device of `architecture` gets from a code object.
fn digests(code_object: &CodeObject, architecture: Option<&str>) -> HashSet<u64> {
    let images = code_object.images.iter();
    let usable = images.filter(|image| architecture.is_none_or(|own| image.may_run_on(own)));
    let names = usable.flat_map(|image| &image.kernels);
    names.map(|name| digest(name.as_bytes())).collect()
}

/// Looking for the kernels of one library.
struct Search<'s> {
    installation: &'s Installation,
    reader: &'s mut CodeObjectReader,
    library: &'s Summary,
    findings: Vec<Finding>,
}

impl Search<'_> {
    fn report(&mut self, field: &str, kind: Kind, message: String) {
        let effect = Effect::FailsLaunch;
        let finding = self.library.finding(field, kind, message, effect);
        self.findings.push(finding);
    }

    fn read(&mut self, file: &Path) -> Option<CodeObject> {
        let read = self.reader.read(self.installation, file);
        read.map_err(|error| self.findings.push(broken(self.library, error)))
            .ok()
    }

    /// Each variant of the code object `wanted` that can be read. A device's XNACK mode decides which
    /// of them it loads.
    fn variants(&mut self, wanted: &str) -> Vec<(String, CodeObject)> {
        let files = self.installation.code_object_variants(wanted);
        if files.is_empty() {
            let wanted = shortened(wanted).escape_debug();
            let message = format!("there is no {wanted} beside this file");
            self.report("", Kind::MissingCodeObject, message);
        }
        let read = |file: &PathBuf| {
            let name = file.file_name()?.to_string_lossy().into_owned();
            Some((name, self.read(file)?))
        };
        files.iter().filter_map(read).collect()
    }

    fn in_file(&mut self, wanted: &str, architecture: Option<&str>, kernels: &[Kernel]) {
        if kernels.is_empty() {
            return;
        }
        for (name, code_object) in self.variants(wanted) {
            let held = digests(&code_object, architecture);
            let is_foreign = held.is_empty() && !code_object.kernels().is_empty();
            if let Some(architecture) = architecture.filter(|_| is_foreign) {
                let message = format!("{name} has no code for {architecture}");
                self.report("", Kind::MissingKernel, message);
            } else {
                self.compare(kernels, &held, &format!("{name} lacks"));
            }
        }
    }

    /// For the solutions of a master, the runtime loads every code object of its architecture.
    fn in_any_of(&mut self, code_objects: &[PathBuf], architecture: Option<&str>) {
        let mut held = HashSet::new();
        for file in code_objects {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if architecture.is_none_or(|own| name.contains(own))
                && let Some(code_object) = self.read(file)
            {
                held.extend(digests(&code_object, architecture));
            }
        }
        let lack = "the code objects beside this file lack";
        self.compare(&self.library.kernels, &held, lack);
    }

    fn compare(&mut self, kernels: &[Kernel], held: &HashSet<u64>, lack: &str) {
        let mut seen = HashSet::new();
        let mut absent = kernels
            .iter()
            .filter(|kernel| !held.contains(&kernel.digest) && seen.insert(kernel.digest));
        let Some(&first) = absent.next() else {
            return;
        };
        let others = match absent.count() {
            0 => String::new(),
            count => format!(" (and {count} more)"),
        };
        let name = self.name_of(first).unwrap_or_default();
        let field = format!(".solutions[{}].{}", first.position, first.key());
        let message = format!("{lack} the kernel {name:?}{others}");
        self.report(&field, Kind::MissingKernel, message);
    }

    fn library_again(&self) -> Option<File<'static>> {
        let path = &self.library.path;
        File::parse(path, self.installation.read(path).ok()?).ok()
    }

    fn name_of(&self, kernel: Kernel) -> Option<String> {
        const MOST_CHARACTERS: usize = 1000;
        let file = self.library_again()?;
        let name = file
            .solutions()
            .nth(kernel.position as usize)?
            .get(kernel.key())?;
        Some(name.text().chars().take(MOST_CHARACTERS).collect())
    }

    /// hipBLASLt's other operations are listed by architecture, operation and type. Each names its
    /// code object.
    fn operations(&mut self, masters: &[(String, HashSet<String>)]) {
        fn values(map: Value<'_>) -> impl Iterator<Item = Value<'_>> {
            map.entries().into_iter().flatten().map(|(_, value)| value)
        }
        let Some(file) = self.library_again() else {
            return;
        };
        for (architecture, _) in masters {
            let lists = file.root().get(architecture).into_iter();
            let lists = lists.flat_map(values).flat_map(values);
            let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for operation in lists.flat_map(|list| list.items().into_iter().flatten()) {
                if let Some((path, kernel)) =
                    operation.get("co_path").zip(operation.get("func_name"))
                {
                    by_file.entry(path.text()).or_default().push(kernel.text());
                }
            }
            for (path, kernels) in by_file {
                // Some releases store the path of the build.
                let wanted = path.rsplit('/').next().unwrap_or_default();
                for (name, code_object) in self.variants(wanted) {
                    let held = code_object.kernels();
                    if let Some(kernel) = kernels.iter().find(|each| !held.contains(&***each)) {
                        let message = format!("{name} lacks the kernel {:?}", shortened(kernel));
                        self.report(&format!(".{architecture}"), Kind::MissingKernel, message);
                    }
                }
            }
        }
    }
}
