//! The settings file, `gemmsmith.toml`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use anyhow::Context;
use gemmsmith_library::Format;
use gemmsmith_library::builder::{HipccVersion, Layout};
use gemmsmith_lint::Rule;
use gemmsmith_schema::overlay::Overlay;
use serde::{Deserialize, Deserializer};

use crate::small_file::parse_yaml;
use crate::source::Source;
use crate::{Options, Selection};

/// The format of the file. One without a version has the first.
const VERSION: i64 = 1;

/// What flags would otherwise have to repeat. A flag overrides its setting.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The folder that the file's paths and patterns start at.
    #[serde(skip)]
    pub(crate) folder: PathBuf,
    #[serde(skip)]
    origin: Origin,
    /// Where it and the files that it names are read.
    #[serde(skip)]
    pub(crate) source: Arc<Source>,
    /// The overlay that a flag names in place of the file's.
    #[serde(skip)]
    named_overlay: Option<PathBuf>,
    #[serde(rename = "version")]
    _version: Option<u32>,
    /// The loader that libraries are for.
    #[serde(deserialize_with = "parsed")]
    pub runtime: Option<Format>,
    /// How a library is split into files.
    #[serde(deserialize_with = "parsed")]
    pub layout: Option<Layout>,
    /// The compiler that the kernels are built with.
    #[serde(deserialize_with = "parsed")]
    pub hipcc_version: Option<HipccVersion>,
    /// The folder of the custom kernels that logic may name.
    pub custom_kernels: Option<PathBuf>,
    /// The installed libraries whose kernels give a build the values that come from generating them.
    pub installed: Option<PathBuf>,
    pub(crate) lint: LintSettings,
}

#[derive(Default)]
enum Origin {
    /// They were asked for, and hold for every file.
    #[default]
    Named,
    /// They are the nearest to a folder, if there are any.
    Nearest(Option<PathBuf>),
}

/// The table `[lint]`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct LintSettings {
    pub paths: Vec<PathBuf>,
    pub exclude: Vec<String>,
    pub select: Vec<RuleName>,
    pub ignore: Vec<RuleName>,
    pub severity: BTreeMap<RuleName, Level>,
    pub per_path_ignores: BTreeMap<String, Vec<RuleName>>,
    pub deny_warnings: bool,
    pub baseline: Option<PathBuf>,
    pub known_bugs: Option<PathBuf>,
    pub overlay: Option<PathBuf>,
    /// An overlay that is written in place.
    pub parameters: Option<serde_json::Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct RuleName(pub Rule);

impl TryFrom<String> for RuleName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse().map(Self)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    Off,
}

fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    input: D,
) -> Result<Option<T>, D::Error> {
    String::deserialize(input)?
        .parse()
        .map(Some)
        .map_err(serde::de::Error::custom)
}

impl Settings {
    /// The name that is looked for.
    pub const FILE_NAME: &str = "gemmsmith.toml";

    /// Reads the file at `path`, or else the nearest at or above the working directory.
    pub fn load(path: Option<&Path>) -> anyhow::Result<Self> {
        Self::load_for(path, &Selection::All)
    }

    /// As [`Self::load`]. What is staged is held to the settings as they are staged.
    pub fn load_for(path: Option<&Path>, selection: &Selection) -> anyhow::Result<Self> {
        let source = Arc::new(match selection {
            Selection::Staged => Source::index()?,
            _ => Source::default(),
        });
        match path {
            Some(path) => Self::new(Some(path), Origin::Named, source),
            None => {
                let nearest = Self::nearest(&std::env::current_dir()?, &source);
                Self::new(nearest.as_deref(), Origin::Nearest(nearest.clone()), source)
            }
        }
    }

    /// The file at `path`, and those that it names, as `revision` has them, or else as the disk does.
    pub fn in_revision(path: Option<&Path>, revision: &str) -> anyhow::Result<Self> {
        Self::new(path, Origin::Named, Arc::new(Source::revision(revision)?))
    }

    fn new(path: Option<&Path>, origin: Origin, source: Arc<Source>) -> anyhow::Result<Self> {
        let parse =
            |path: &Path| Self::parse(path, &source).with_context(|| path.display().to_string());
        let settings = path.map(parse).transpose()?.unwrap_or_default();
        Ok(Self {
            origin,
            source,
            ..settings
        })
    }

    fn nearest(folder: &Path, source: &Source) -> Option<PathBuf> {
        let mut files = folder
            .ancestors()
            .map(|folder| folder.join(Self::FILE_NAME));
        files.find(|path| source.finds(path))
    }

    /// The file that was found by looking upwards.
    pub fn found_file(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Named => None,
            Origin::Nearest(file) => file.as_deref(),
        }
    }

    /// The baseline that they name.
    pub fn baseline(&self) -> Option<&Path> {
        self.lint.baseline.as_deref()
    }

    /// The settings file that governs the resolved `path`, if it is another than this.
    pub(crate) fn other_file_for(&self, path: &Path) -> Option<PathBuf> {
        let Origin::Nearest(own) = &self.origin else {
            return None;
        };
        Self::nearest(path.parent()?, &self.source).filter(|file| Some(file) != own.as_ref())
    }

    /// Reads such a file, for the run that found it.
    pub(crate) fn other(&self, file: &Path, options: &Options) -> anyhow::Result<Self> {
        let origin = Origin::Nearest(Some(file.to_owned()));
        let mut other = Self::new(Some(file), origin, Arc::clone(&self.source))?;
        other.named_overlay.clone_from(&self.named_overlay);
        // These paths led to its files, which may lie outside the repository.
        if other.lint.paths.is_empty() && options.selection == Selection::All {
            other.lint.paths.clone_from(&self.lint.paths);
        }
        Ok(other)
    }

    /// Takes the overlay at `path` in place of the file that the settings name.
    pub fn set_overlay_file(&mut self, path: &Path) {
        self.named_overlay = Some(path.to_owned());
    }

    /// Reads the overlay's file, and lays the settings' own parameters over it.
    pub fn overlay(&self) -> anyhow::Result<Overlay> {
        let mut overlay = Overlay::default();
        if let Some(path) = self.named_overlay.as_ref().or(self.lint.overlay.as_ref()) {
            (self
                .read(path, self.named_overlay.is_some())
                .and_then(|bytes| parse_yaml(&bytes)))
            .and_then(|parameters| overlay.add(&parameters).map_err(anyhow::Error::msg))
            .with_context(|| format!("the overlay {}", path.display()))?;
        }
        if let Some(parameters) = &self.lint.parameters {
            overlay
                .add(parameters)
                .map_err(anyhow::Error::msg)
                .context("`lint.parameters` of the settings")?;
        }
        Ok(overlay)
    }

    /// Reads a file that the settings name, or that a flag does.
    pub(crate) fn read(&self, path: &Path, is_of_flag: bool) -> anyhow::Result<Vec<u8>> {
        match is_of_flag || matches!(self.origin, Origin::Named) {
            true => self.source.read_named(path),
            false => self.source.read(path),
        }
    }

    fn parse(path: &Path, source: &Source) -> anyhow::Result<Self> {
        let bytes = source.read_named(path)?;
        let text = gemmsmith_schema::yaml::decode_unmarked(&bytes)?;
        // Before the keys, of which a later version may have more.
        let version = text
            .parse::<toml::Table>()?
            .get("version")
            .and_then(toml::Value::as_integer);
        if let Some(version) = version.filter(|&version| version != VERSION) {
            anyhow::bail!(
                "the file has version {version}, but this gemmsmith reads version {VERSION}"
            );
        }
        let mut settings: Self = toml::from_str(text)?;
        // A path in the file starts at the file, wherever the command runs.
        settings.folder = path.with_file_name("");
        let lint = &mut settings.lint;
        let files = [
            &mut settings.custom_kernels,
            &mut settings.installed,
            &mut lint.baseline,
            &mut lint.known_bugs,
            &mut lint.overlay,
        ];
        for each in files.into_iter().flatten().chain(&mut lint.paths) {
            *each = settings.folder.join(&each);
        }
        Ok(settings)
    }
}
