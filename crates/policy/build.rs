//! Turns the built-in roles and predicates into JSON, which each hook call reads in a tenth of the
//! time. The examples are left out: `Policy::load` runs those from the TOML.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut files = vec![PathBuf::from("data/roles.toml")];
    for entry in fs::read_dir("data/predicates")? {
        files.push(entry?.path());
    }
    for file in files.iter().filter(|file| file.extension().is_some_and(|it| it == "toml")) {
        let mut table: toml::Table = toml::from_str(&fs::read_to_string(file)?)?;
        table.remove("example");
        let name = file.file_stem().unwrap_or_default();
        fs::write(out.join(name).with_extension("json"), serde_json::to_string(&table)?)?;
    }
    Ok(())
}
