//! The `content` interface.

use shepherd_hosts::content::{Library, measure};
use shepherd_policy::Roles;

use crate::Component;
use crate::world::content::{File, Guest, Harness, Size, Tree};

impl Guest for Component {
    fn compile(target: Harness, sources: Vec<File>) -> Result<Tree, String> {
        Self::compile_for(shepherd_policy::Harness::from(target).to_string(), sources)
    }

    fn hosts() -> Vec<String> {
        shepherd_policy::Harness::ALL.iter().map(ToString::to_string).collect()
    }

    fn compile_for(host: String, sources: Vec<File>) -> Result<Tree, String> {
        let target = host.parse().map_err(|_| format!("`{host}` is not a host"))?;
        let sources: Vec<_> = sources.iter().map(|file| (&*file.path, &*file.text)).collect();
        let tree = Library::load(Roles::builtin().clone(), &sources)
            .and_then(|library| shepherd_hosts::host(target).compile(&library))
            .map_err(|error| error.to_string())?;
        let files = tree.files().iter().cloned();
        let files = files.map(|file| File { path: file.path, text: file.text }).collect();
        Ok(Tree { files, digest: tree.manifest().digest })
    }

    fn measure(text: String) -> Size {
        // `usize` has 32 bits here.
        let size = measure(&text);
        Size { words: size.words as u32, lines: size.lines as u32, bytes: size.bytes as u32 }
    }
}
