//! The settings file, `gemmsmith.toml`.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Context;
use gemmsmith_library::build::{HipccVersion, Layout, Runtime};
use serde::{Deserialize, Deserializer};

const FILE_NAME: &str = "gemmsmith.toml";

#[derive(clap::Args, Default)]
pub struct SettingsArgs {
    /// The settings file [default: the nearest gemmsmith.toml at or above the working directory]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

/// What flags would otherwise have to repeat. A flag overrides its setting.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    #[serde(deserialize_with = "parsed")]
    pub runtime: Option<Runtime>,
    #[serde(deserialize_with = "parsed")]
    pub layout: Option<Layout>,
    #[serde(deserialize_with = "parsed")]
    pub hipcc_version: Option<HipccVersion>,
    pub custom_kernels: Option<PathBuf>,
}

fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    input: D,
) -> Result<Option<T>, D::Error> {
    String::deserialize(input)?
        .parse()
        .map(Some)
        .map_err(serde::de::Error::custom)
}

impl SettingsArgs {
    pub fn load(&self) -> anyhow::Result<Settings> {
        let here = std::env::current_dir()?;
        let nearest = || {
            here.ancestors()
                .map(|folder| folder.join(FILE_NAME))
                .find(|path| path.is_file())
        };
        match self.config.clone().or_else(nearest) {
            Some(path) => Settings::read(&path).with_context(|| path.display().to_string()),
            None => Ok(Settings::default()),
        }
    }
}

impl Settings {
    fn read(path: &Path) -> anyhow::Result<Self> {
        let bytes = gemmsmith_library::read_source(path)?;
        let mut settings: Self = toml::from_str(gemmsmith_schema::yaml::decode(&bytes)?)?;
        // A path in the file starts at the file, wherever the command runs.
        settings.custom_kernels = settings
            .custom_kernels
            .map(|folder| path.with_file_name("").join(folder));
        Ok(settings)
    }
}
