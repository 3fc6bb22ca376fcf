//! What the folders above a logic file say about it.
//!
//! Upstream's tree is `[codename/]<architecture or variant>/<library type>/[subfolder/]file`. Only
//! names of exactly those forms, and only that near to the file, are taken to mean anything.

use std::path::{Path, PathBuf};

use super::architecture::{ARCHITECTURES, isa};

/// The folders, and the library type that each holds.
const TYPE_FOLDERS: [(&str, &str); 6] = [
    ("Equality", "Equality"),
    ("GridBased", "GridBased"),
    ("FreeSize", "FreeSize"),
    ("Range", "Range"),
    ("Origami", "Prediction"),
    ("Prediction", "Prediction"),
];

#[derive(Debug, Default)]
pub(crate) struct Placement {
    /// The folder that names a library type, and that type.
    pub library_type: Option<(&'static str, &'static str)>,
    /// The nearest folder that names a target or a codename.
    pub target_folder: Option<String>,
    /// The architectures that this folder may hold.
    pub architectures: Vec<String>,
    pub cu_count: Option<i64>,
    /// The id in a folder such as `gfx950_id75a3`, and whether the `id` is there.
    pub chip: Option<(String, bool)>,
    /// The name of a folder such as `gfx1250v0`.
    pub stepping: Option<String>,
    pub neighbourhood: Option<PathBuf>,
}

fn name(folder: &Path) -> &str {
    folder
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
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

pub(crate) fn type_folder(folder: &Path) -> Option<(&'static str, &'static str)> {
    TYPE_FOLDERS
        .into_iter()
        .find(|(known, _)| *known == name(folder))
}

impl Placement {
    pub fn of(path: &Path) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let path = if path.components().any(|part| part.as_os_str() == "..") {
            path.canonicalize().unwrap_or(path)
        } else {
            path
        };
        let folders: Vec<_> = path.ancestors().skip(1).take(4).collect();
        let type_level = folders
            .iter()
            .take(2)
            .position(|folder| type_folder(folder).is_some());
        let mut placement = Self {
            library_type: type_level.and_then(|level| type_folder(folders[level])),
            ..Self::default()
        };
        // The variant's folder, then perhaps the one that it is a variant of.
        for folder in folders
            .iter()
            .skip(type_level.map_or(0, |level| level + 1))
            .take(2)
        {
            let is_first = placement.target_folder.is_none();
            let count = cu_count(name(folder));
            placement.cu_count = placement.cu_count.or(count.filter(|_| is_first));
            let names_target = if is_first {
                placement.take_target(name(folder))
            } else {
                Self::default().take_target(name(folder))
            };
            if type_level.is_some() && (names_target || count.is_some()) {
                placement.neighbourhood = Some(folder.to_path_buf());
            }
        }
        placement
    }

    fn take_target(&mut self, folder: &str) -> bool {
        let (target, variant) = folder.split_at(
            folder
                .find(['_', 'v'])
                .filter(|_| folder.starts_with("gfx"))
                .unwrap_or(folder.len()),
        );
        if isa(target).is_some() {
            match (
                variant.strip_prefix("_id"),
                variant.strip_prefix('_'),
                variant.strip_prefix('v'),
            ) {
                (Some(id), ..) if is_hex(id) => self.chip = Some((id.to_ascii_lowercase(), true)),
                (_, Some(id), _) if is_hex(id) => {
                    self.chip = Some((id.to_ascii_lowercase(), false))
                }
                (.., Some(step)) if step.parse::<u8>().is_ok() => {
                    self.stepping = Some(folder.to_owned())
                }
                _ if variant.is_empty() || cu_count(variant).is_some() => {}
                _ => return false,
            }
            self.architectures = vec![target.to_owned()];
        } else {
            self.architectures = ARCHITECTURES
                .iter()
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
            (Some(("75a3".into(), true)), "Prediction")
        );
        assert_eq!(
            of("/l/gfx1250v0/Range/a.yaml").stepping.unwrap(),
            "gfx1250v0"
        );
    }

    #[test]
    fn other_folders_mean_nothing() {
        for path in [
            "/gfx942/a/b/c.yaml",
            "/gfx942-results/a.yaml",
            "/gfx942_old/a.yaml",
            "/Equality/a/b/c.yaml",
        ] {
            let placement = of(path);
            assert!(
                placement.architectures.is_empty() && placement.library_type.is_none(),
                "{path}"
            );
        }
    }
}
