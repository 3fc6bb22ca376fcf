//! What the folders above a logic file say about it.
//!
//! Upstream's tree is `[codename/]<architecture or variant>/<library type>/[subfolder/]file`. A
//! folder that is further from the file, or named more freely, only counts if its neighbour fits too.

use std::path::{Path, PathBuf};

use gemmsmith_library::logic::TableKind;
use gemmsmith_target::Target;
use gemmsmith_target::name::{is_mentioned, split_variant};

/// The folders, and the library type that each holds.
const TYPE_FOLDERS: [(&str, TableKind); 7] = [
    ("Equality", TableKind::Equality),
    ("GridBased", TableKind::GridBased),
    // As hipSPARSELt spells it.
    ("Gridbased", TableKind::GridBased),
    ("FreeSize", TableKind::FreeSize),
    ("Range", TableKind::Range),
    ("Origami", TableKind::Prediction),
    ("Prediction", TableKind::Prediction),
];

/// Where rocBLAS keeps the logic of exact sizes.
const EXACT_FOLDER: &str = "equality";

#[derive(Debug, Default)]
pub(crate) struct Placement {
    /// The folder that names a library type, and that type.
    pub library_type: Option<(&'static str, TableKind)>,
    /// The nearest folder that names a target or a codename.
    pub target_folder: Option<String>,
    /// Whether its name only begins as one of upstream's.
    pub is_named_freely: bool,
    /// The architectures that this folder may hold.
    pub architectures: Vec<String>,
    pub cu_count: Option<i64>,
    /// The id in a folder such as `gfx950_id75a3`, and whether the `id` is there.
    pub chip: Option<(String, bool)>,
    /// The name of a folder such as `gfx1250v0`.
    pub stepping: Option<String>,
    pub neighbourhood: Option<PathBuf>,
    /// The folder that a build is given. One repository can hold those of several projects.
    pub root: Option<PathBuf>,
}

fn name(folder: &Path) -> &str {
    folder
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    if path.components().any(|part| part.as_os_str() == "..") {
        return path.canonicalize().unwrap_or(path);
    }
    path
}

fn is_hex(text: &str) -> bool {
    text.len() == 4 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn cu_count(name: &str) -> Option<i64> {
    let count = name.strip_suffix("cu").or(name.strip_suffix("CU"))?;
    count
        .rsplit('_')
        .next()?
        .parse::<u16>()
        .ok()
        .map(i64::from)
        .filter(|&count| count > 0)
}

pub(crate) fn type_folder(folder: &Path) -> Option<(&'static str, TableKind)> {
    TYPE_FOLDERS
        .into_iter()
        .find(|(known, _)| *known == name(folder))
}

fn names_target(folder: &Path) -> bool {
    Placement::default().take_target(name(folder), false)
}

/// Whether this is a chip's folder, with logic in those of the library types.
pub(crate) fn holds_type_folders(folder: &Path) -> bool {
    (names_target(folder) || cu_count(name(folder)).is_some())
        && TYPE_FOLDERS
            .iter()
            .any(|(known, _)| folder.join(known).is_dir())
}

impl Placement {
    pub fn of(path: &Path) -> Self {
        let path = resolved(path);
        let folders: Vec<_> = path.ancestors().skip(1).take(6).collect();
        let near = || (0..4).zip(&folders);
        let is_target = |level: usize| folders.get(level).is_some_and(|each| names_target(each));
        let type_level = near().position(|(level, folder)| {
            type_folder(folder).is_some() && (level < 2 || is_target(level + 1))
        });
        let is_variant = |&level: &usize| {
            name(folders[level]).contains("_id") || cu_count(name(folders[level])).is_some()
        };
        let target_level = match type_level {
            Some(level) => level + 1,
            None => near()
                .position(|(level, _)| is_target(level))
                .filter(is_variant)
                .unwrap_or(0),
        };
        let is_root = |folder: &&Path| ["asm_full", "Logic"].contains(&name(folder));
        let mut placement = Self {
            library_type: type_level.and_then(|level| type_folder(folders[level])),
            root: path.ancestors().skip(1).find(is_root).map(Path::to_owned),
            ..Self::default()
        };
        // The variant's folder, then perhaps the one that it is a variant of.
        for (step, folder) in folders.iter().skip(target_level).take(2).enumerate() {
            let is_first = placement.target_folder.is_none();
            let count = cu_count(name(folder));
            placement.cu_count = placement.cu_count.or(count.filter(|_| is_first));
            let is_named = if is_first {
                placement.take_target(name(folder), step == 0 && type_level.is_some())
            } else {
                names_target(folder)
            };
            if type_level.is_some() && (is_named || count.is_some()) {
                placement.neighbourhood = Some(folder.to_path_buf());
            }
        }
        placement
    }

    /// rocBLAS's trees are `Logic/<tree>/[<schedule>[_<count>cu]/[equality/]]`, with other
    /// subfolders that mean nothing to the build.
    pub fn of_tensile(path: &Path) -> Self {
        let path = resolved(path);
        let folders: Vec<_> = path.ancestors().skip(1).collect();
        let is_tree = |folder: &&Path| {
            name(folder) == "asm_full" || folder.parent().map(name) == Some("Logic")
        };
        let root = folders.iter().copied().find(is_tree);
        let mut placement = Self {
            root: root.map(Path::to_owned),
            ..Self::default()
        };
        let depth = if root.is_some() { 3 } else { 2 };
        for &folder in folders
            .iter()
            .take(depth)
            .take_while(|&&folder| Some(folder) != root)
        {
            if name(folder).eq_ignore_ascii_case(EXACT_FOLDER) {
                placement.library_type = Some((EXACT_FOLDER, TableKind::Equality));
            }
            let (stem, _) = name(folder).split_once('_').unwrap_or((name(folder), ""));
            placement.architectures = Target::all_amd()
                .filter(|each| {
                    [each.name, each.schedule, each.rocblas_mark()]
                        .contains(&stem.trim_end_matches('X'))
                })
                .map(|each| each.name.to_owned())
                .collect();
            if !placement.architectures.is_empty() {
                placement.cu_count = cu_count(name(folder));
                let is_plain = stem == name(folder) || placement.cu_count.is_some();
                placement.target_folder = is_plain.then(|| name(folder).to_owned());
                break;
            }
        }
        placement
    }

    fn take_target(&mut self, folder: &str, may_end_freely: bool) -> bool {
        if let Some((target, variant)) = split_variant(folder) {
            let words = variant.get(1..).unwrap_or_default().to_ascii_lowercase();
            match words.strip_prefix("id") {
                Some(id) if is_hex(id) || may_end_freely && id.starts_with(char::is_numeric) => {
                    self.chip = Some((id.to_owned(), variant.starts_with("_id")))
                }
                _ if variant.starts_with('_') && is_hex(&words) => self.chip = Some((words, false)),
                _ if variant.starts_with('v') && words.parse::<u8>().is_ok() => {
                    self.stepping = Some(folder.to_owned())
                }
                _ if variant.is_empty() || cu_count(variant).is_some() => {}
                _ if may_end_freely && !is_mentioned(variant) => self.is_named_freely = true,
                _ => return false,
            }
            self.architectures = vec![target.to_owned()];
        } else {
            self.architectures = Target::all_amd()
                .filter(|each| each.schedule == folder)
                .map(|each| each.name.to_owned())
                .collect();
        }
        self.target_folder = (!self.architectures.is_empty()).then(|| folder.to_owned());
        self.target_folder.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(path: &str) -> Placement {
        Placement::of(Path::new(path))
    }

    #[test]
    fn upstreams_folders_are_understood() {
        let variant = of("/l/aquavanjaram/gfx942_80cu/Equality/a.yaml");
        assert_eq!(
            (variant.cu_count, &variant.architectures[..]),
            (Some(80), &["gfx942".to_owned()][..])
        );
        assert_eq!(variant.neighbourhood.unwrap(), Path::new("/l/aquavanjaram"));
        let old = of("/l/aldebaran/104CU/GridBased/a.yaml");
        assert_eq!(
            (old.cu_count, old.target_folder.as_deref()),
            (Some(104), Some("aldebaran"))
        );
        let chip = of("/l/gfx950/gfx950_id75A3/Origami/Origami_nta4/a.yaml");
        assert_eq!(
            (chip.chip, chip.library_type.unwrap().1),
            (Some(("75a3".into(), true)), TableKind::Prediction)
        );
        assert_eq!(
            of("/l/gfx1250v0/Range/a.yaml").stepping.unwrap(),
            "gfx1250v0"
        );
    }

    #[test]
    fn a_folder_that_is_far_or_oddly_named_counts_if_its_neighbour_fits() {
        for (path, architecture) in [
            ("/l/gfx941_old/Equality/a.yaml", "gfx941"),
            ("/l/gfx941/Gridbased/a/b/c.yaml", "gfx941"),
            ("/l/gfx942_64cu/StreamK/sub/a.yaml", "gfx942"),
            ("/l/gfx1250-strict/Equality/a.yaml", "gfx1250-strict"),
            ("/l/gfx1250-strict_96cu/Equality/a.yaml", "gfx1250-strict"),
        ] {
            assert_eq!(of(path).architectures, [architecture], "{path}");
        }
        assert_eq!(
            of("/gfx950-ID75a3/Range/a.yaml").chip,
            Some(("75a3".into(), false))
        );
        assert_eq!(
            of("/gfx950_id75a/Range/a.yaml").chip,
            Some(("75a".into(), true))
        );
    }

    #[test]
    fn other_folders_mean_nothing() {
        for path in [
            "/gfx942/a/b/c.yaml",
            "/gfx942-results/a.yaml",
            "/gfx942_old/a.yaml",
            "/Equality/a/b/c.yaml",
            "/gfx950_1225/bf16/out/logic/a.yaml",
        ] {
            let placement = of(path);
            assert!(
                placement.architectures.is_empty() && placement.library_type.is_none(),
                "{path}"
            );
        }
    }
}
