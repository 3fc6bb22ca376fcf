//! The flags that name the settings file and the overlay.

use std::path::PathBuf;

use gemmsmith_lint_driver::{Selection, Settings};
use gemmsmith_schema::Format;

#[derive(clap::Args, Default)]
pub struct SettingsArgs {
    /// The settings file [default: the nearest gemmsmith.toml at or above the working directory]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Add or retype parameters by this JSON or YAML file
    #[arg(long, value_name = "FILE")]
    overlay: Option<PathBuf>,
}

impl SettingsArgs {
    pub fn load(&self) -> anyhow::Result<Settings> {
        self.load_for(&Selection::All)
    }

    pub fn load_for(&self, selection: &Selection) -> anyhow::Result<Settings> {
        let mut settings = Settings::load_for(self.config.as_deref(), selection)?;
        if let Some(path) = &self.overlay {
            settings.set_overlay_file(path);
        }
        Ok(settings)
    }
}

/// The runtime of a command that needs nothing else from the settings.
#[derive(clap::Args)]
pub struct RuntimeArgs {
    /// The runtime whose builder reads the logic [default: that of the settings, if any]
    #[arg(long, value_name = "R")]
    runtime: Option<Format>,
    /// The settings file [default: the nearest gemmsmith.toml at or above the working directory]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl RuntimeArgs {
    pub fn load(&self) -> anyhow::Result<Option<Format>> {
        match self.runtime {
            Some(named) => Ok(Some(named)),
            None => Ok(Settings::load(self.config.as_deref())?.runtime),
        }
    }
}
