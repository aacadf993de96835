//! What `cargo package` would publish can be built outside this checkout.

use std::path::{Component, Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::{checkout, sources};

fn cargo(args: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO"));
    let output = command.args(args).arg("--offline").current_dir(checkout()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn published() -> Vec<Value> {
    let metadata = cargo(&["metadata", "--no-deps", "--format-version=1"]);
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    let packages = metadata["packages"].as_array().unwrap().iter();
    packages.filter(|package| package["publish"].is_null()).cloned().collect()
}

/// The paths that `file` includes, from the root of its crate. One that leaves the crate keeps
/// `..`.
fn included(file: &Path, source: &str) -> Vec<PathBuf> {
    let calls = ["include_str!(", "include_bytes!("].map(|call| source.split(call).skip(1));
    let tidy = |rest: &str| {
        let mut path = PathBuf::new();
        for part in file.with_file_name(rest.split('"').nth(1).unwrap()).components() {
            if part != Component::ParentDir || !path.pop() {
                path.push(part);
            }
        }
        path
    };
    let is_built = |rest: &&str| rest.starts_with("concat!(env!(\"OUT_DIR\")");
    calls.into_iter().flatten().filter(|rest| !is_built(rest)).map(tidy).collect()
}

#[test]
fn each_crate_holds_the_files_that_it_includes() {
    let (sources, mut checked) = (sources(), 0);
    for package in published() {
        let name = package["name"].as_str().unwrap();
        let folder = Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
        let own = sources.iter().filter_map(|(file, source)| {
            Some(included(Path::new(file).strip_prefix(folder.file_name()?).ok()?, source))
        });
        let wanted: Vec<_> = own.flatten().collect();
        if wanted.is_empty() {
            continue;
        }
        let packed = cargo(&["package", "--list", "--allow-dirty", "--package", name]);
        for path in wanted {
            // A macro may include many files from one folder, and then all of them must be there.
            let beneath = crate::snapshot(folder)
                .into_iter()
                .filter(|(file, text)| text.is_some() && Path::new(file).starts_with(&path));
            let files: Vec<_> = beneath.map(|(file, _)| file).collect();
            assert!(!files.is_empty(), "{name} includes {}, outside the crate", path.display());
            for file in files {
                assert!(packed.lines().any(|line| line == file), "{name} is packed without {file}");
                checked += 1;
            }
        }
    }
    assert!(checked >= 30, "only {checked} included files were found");
}

#[test]
fn each_crate_has_its_metadata_and_needs_only_published_ones() {
    let packages = published();
    assert!(packages.iter().any(|package| package["name"] == "shepherd-guard"));
    for package in &packages {
        let name = &package["name"];
        for field in ["description", "license", "rust_version"] {
            assert!(package[field].is_string(), "{name} has no {field}");
        }
        let needs = package["dependencies"].as_array().unwrap().iter();
        for need in needs.filter(|need| need["path"].is_string() && need["kind"] != "dev") {
            let found = packages.iter().find(|other| other["name"] == need["name"]);
            let version = found.map(|found| format!("^{}", found["version"].as_str().unwrap()));
            assert_eq!(need["req"].as_str(), version.as_deref(), "{name} needs {}", need["name"]);
        }
    }
}

#[test]
fn the_npm_packages_have_the_binarys_version() {
    for package in ["component-runtime", "pi"] {
        let manifest = checkout().join("packages").join(package).join("package.json");
        let manifest: Value = serde_json::from_slice(&std::fs::read(manifest).unwrap()).unwrap();
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"), "{package}");
    }
}
