//! The flags that name the settings file and the overlay.

use std::path::PathBuf;

use gemmsmith_lint_driver::Settings;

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
        let mut settings = Settings::load(self.config.as_deref())?;
        if let Some(path) = &self.overlay {
            settings.set_overlay_file(path);
        }
        Ok(settings)
    }
}
