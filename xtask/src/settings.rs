//! The flags that name the settings file and the overlay.

use std::path::{Path, PathBuf};

use gemmsmith_lint_driver::{Selection, Settings};
use gemmsmith_schema::Format;
use gemmsmith_schema::overlay::Overlay;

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

    /// The overlay for `folder` as `revision` or the disk has it, where `usual` are the settings of the run.
    pub fn overlay_at(
        &self,
        usual: &Settings,
        revision: Option<&str>,
        folder: &Path,
    ) -> anyhow::Result<Overlay> {
        let own = Some(folder.join(Settings::FILE_NAME)).filter(|file| file.is_file());
        let file = (self.config.as_deref().or(own.as_deref())).or(usual.found_file());
        let mut settings = match revision {
            _ if file.is_none() && self.overlay.is_none() => return usual.overlay(),
            Some(revision) => Settings::in_revision(file, revision)?,
            None if own.is_some() => Settings::load(file)?,
            None => return usual.overlay(),
        };
        if let Some(path) = &self.overlay {
            settings.set_overlay_file(path);
        }
        settings.overlay()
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
