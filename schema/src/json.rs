//! The JSON Schemas, for editors and other programs.

macro_rules! schemas {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../json/", $name, ".schema.json")))),*]
    };
}

/// The name and the text of each.
pub static SCHEMAS: [(&str, &str); 5] =
    schemas!("logic", "tensile-logic", "config", "kernel", "library");
