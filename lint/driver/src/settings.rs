//! The settings file, `gemmsmith.toml`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Context;
use gemmsmith_library::Format;
use gemmsmith_library::builder::{HipccVersion, Layout};
use gemmsmith_lint::Rule;
use gemmsmith_schema::overlay::Overlay;
use serde::{Deserialize, Deserializer};

use crate::small_file::read_yaml;

const FILE_NAME: &str = "gemmsmith.toml";
/// The format of the file. One without a version has the first.
const VERSION: i64 = 1;

/// What flags would otherwise have to repeat. A flag overrides its setting.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The folder that the file's paths and patterns start at.
    #[serde(skip)]
    pub(crate) folder: PathBuf,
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
    /// Reads the file at `path`, or else the nearest at or above the working directory.
    pub fn load(path: Option<&Path>) -> anyhow::Result<Self> {
        let here = std::env::current_dir()?;
        let nearest = || {
            here.ancestors()
                .map(|folder| folder.join(FILE_NAME))
                .find(|path| path.is_file())
        };
        match path.map(Path::to_owned).or_else(nearest) {
            Some(path) => Self::read(&path).with_context(|| path.display().to_string()),
            None => Ok(Self::default()),
        }
    }

    /// Takes the overlay at `path` in place of the file that the settings name.
    pub fn set_overlay_file(&mut self, path: &Path) {
        self.lint.overlay = Some(path.to_owned());
    }

    /// Reads the overlay's file, and lays the settings' own parameters over it.
    pub fn overlay(&self) -> anyhow::Result<Overlay> {
        let mut overlay = Overlay::default();
        if let Some(path) = &self.lint.overlay {
            read_yaml(path)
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

    fn read(path: &Path) -> anyhow::Result<Self> {
        let bytes = gemmsmith_library::read_source(path)?;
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
