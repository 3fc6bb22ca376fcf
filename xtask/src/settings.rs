//! The flag that names the settings file.

use std::path::PathBuf;

use gemmsmith_lint_driver::Settings;

#[derive(clap::Args, Default)]
pub struct SettingsArgs {
    /// The settings file [default: the nearest gemmsmith.toml at or above the working directory]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl SettingsArgs {
    pub fn load(&self) -> anyhow::Result<Settings> {
        Settings::load(self.config.as_deref())
    }
}
