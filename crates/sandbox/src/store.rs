//! The folders in which commands' changes wait, and who is looking after each.
//!
//! Two locks, which the kernel frees when their holders die, tell a stage's state. Its folder is
//! locked by the one process that may read or land it. Its layout file is locked for as long as any
//! process runs on its view.

use std::ffi::CStr;
use std::fs::{self, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::fs::FallocateFlags;
use rustix::io::Errno;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::change::{Change, Time, if_present, look};
use crate::files::{remove_tree, write_atomically};
use crate::layer::{Layer, Reader, additions_name, upper_name};
use crate::process::{Exit, Launch, RunError};
use crate::view::View;

const LAYOUT: &str = "layout";
/// A file with the id of the process that has adopted what the command left running.
const KEEPER: &str = "keeper";
/// The name under which that process shows among the processes.
pub const KEEPER_NAME: &CStr = c"shepherd-keeper";
/// A file that sets room aside, so that a command that fills the disk can still be dealt with.
const RESERVE: &str = "reserve";
const RESERVE_BYTES: u64 = 128 << 10;
/// The extension of a stage that was left for a later one to remove.
const RETIRED: &str = "retired";
/// A folder without a layout is being made or removed, unless it is older than this.
const GRACE: Duration = Duration::from_secs(60);

#[derive(Debug, Default, Serialize, Deserialize)]
struct Layout {
    started: Time,
    layers: Vec<Layer>,
}

/// A stage whose command has ended, and on which a process still runs.
#[derive(Debug)]
pub struct Lingering<T> {
    /// The sidecar that was asked for.
    pub sidecar: T,
    /// The id of the parent of those processes.
    pub keeper: u32,
}

/// The folder that holds all of a repository's stages. It may be inside a work tree: a view shows
/// it as empty.
#[derive(Debug, Clone)]
pub struct Store {
    dir: PathBuf,
}

impl Store {
    /// Names the folder, which is made when first needed.
    pub fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    /// Makes an empty stage.
    pub fn create(&self) -> io::Result<Stage> {
        fs::create_dir_all(&self.dir)?;
        // The time comes first in the name, so that stages sort by age.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let dir = tempfile::Builder::new()
            .prefix(&format!("{:x}", now.as_nanos()))
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(&self.dir)?
            .keep();
        let owner = File::open(&dir)?;
        owner.lock()?;
        File::create(dir.join(LAYOUT))?;
        Ok(Stage { dir, _owner: owner })
    }

    /// Takes over every stage that no process is looking after, oldest first.
    pub fn unattended(&self) -> io::Result<Vec<Stage>> {
        let mut stages = Vec::new();
        for entry in if_present(fs::read_dir(&self.dir))?.into_iter().flatten() {
            let dir = entry?.path();
            if is_retired(&dir) {
                continue;
            }
            // It has just been removed, or is another user's.
            let Ok(owner) = File::open(&dir) else { continue };
            if !is_granted(owner.try_lock())? {
                continue;
            }
            if dir.join(LAYOUT).exists() {
                stages.push(Stage { dir, _owner: owner });
            } else if owner.metadata()?.modified()?.elapsed().is_ok_and(|age| age > GRACE) {
                remove_tree(&dir)?;
            }
        }
        stages.sort_by(|a, b| a.dir.cmp(&b.dir));
        Ok(stages)
    }

    /// The stages on which a process has outlived its command, each with the first of these sidecars
    /// that it has. It takes no stage over.
    pub fn lingering<T: DeserializeOwned>(&self, sidecars: &[&str]) -> Vec<Lingering<T>> {
        let lingering = |entry: fs::DirEntry| {
            let keeper = fs::read_to_string(entry.path().join(KEEPER)).ok()?.parse().ok()?;
            let stage = Stage { _owner: File::open(entry.path()).ok()?, dir: entry.path() };
            let sidecar = sidecars.iter().find_map(|name| stage.sidecar(name).ok()?)?;
            stage.is_live().ok()?.then_some(Lingering { sidecar, keeper })
        };
        fs::read_dir(&self.dir).into_iter().flatten().flatten().filter_map(lingering).collect()
    }

    /// Waits until nothing runs on a stage and takes it over. `None` if another process finished
    /// it.
    pub fn wait_for(&self, id: &str) -> io::Result<Option<Stage>> {
        let dir = self.dir.join(id);
        let (Ok(layout), Ok(owner)) = (File::open(dir.join(LAYOUT)), File::open(&dir)) else {
            return Ok(None);
        };
        layout.lock_shared()?;
        owner.lock()?;
        Ok(dir.join(LAYOUT).exists().then_some(Stage { dir, _owner: owner }))
    }

    /// Waits for the sole right to compare stages with the real tree and to land them. It lasts
    /// until the file is dropped.
    pub fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.dir)?;
        let folder = File::open(&self.dir)?;
        folder.lock()?;
        Ok(folder)
    }
}

fn is_retired(dir: &Path) -> bool {
    dir.extension().is_some_and(|extension| extension == RETIRED)
}

fn is_granted(lock: Result<(), TryLockError>) -> io::Result<bool> {
    match lock {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// One command's changes. Dropping it leaves them for [`Store::unattended`] to find.
#[derive(Debug)]
pub struct Stage {
    dir: PathBuf,
    _owner: File,
}

impl Stage {
    /// Its name in the store.
    pub fn id(&self) -> String {
        self.dir.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Its folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Runs a command on a view whose writes go to this stage. A stage runs one command.
    #[cfg(target_os = "linux")]
    pub fn run(&self, view: &View, launch: &Launch) -> Result<Exit, RunError> {
        if let Some(folder) =
            [&view.root, &self.dir].into_iter().find(|it| !crate::marks::can_be_marked(it))
        {
            let cause = format!(
                "cannot mount an overlay in {}: its file system has no user attributes",
                folder.display()
            );
            return Err(RunError::Unavailable(cause));
        }
        let mut lease = File::options().write(true).open(self.dir.join(LAYOUT))?;
        lease.lock()?;
        self.reserve(RESERVE_BYTES)?;
        let started = file_clock(&lease)?;
        let plan = crate::linux::prepare(&self.dir, view)?;
        let layout = Layout { started, layers: plan.layers.clone() };
        io::Write::write_all(&mut lease, &serde_json::to_vec(&layout).map_err(io::Error::from)?)?;
        let stages = fs::read_dir(self.dir.join(".."))?.flatten().map(|entry| entry.path());
        let retired: Vec<_> = stages.filter(|dir| is_retired(dir)).collect();
        // Another process may be at the same work, and whatever is left waits for the next.
        let sweep = || retired.iter().for_each(|dir| drop(remove_tree(dir)));
        std::thread::scope(|scope| {
            // Retired stages are removed in batches, so that most commands start no thread for it.
            if retired.len() >= 8 {
                let _ = std::thread::Builder::new().spawn_scoped(scope, sweep);
            }
            let (exit, keeper) = crate::linux::run(&self.dir, plan, lease, launch)?;
            if exit.lingering {
                // On a full disk this fails, and the command's changes must still be dealt with.
                let _ = fs::write(self.dir.join(KEEPER), keeper.to_string());
            }
            Ok(exit)
        })
    }

    /// Runs a command on a view whose writes go to this stage. A stage runs one command.
    #[cfg(not(target_os = "linux"))]
    pub fn run(&self, _: &View, _: &Launch) -> Result<Exit, RunError> {
        Err(RunError::Unavailable("staging needs Linux".to_owned()))
    }

    /// Gives the real folders in `view.additive` the files that the command added there and that are
    /// `wanted`. Nothing is replaced, and a file that cannot be added is left out.
    pub fn add_new_files(&self, view: &View, wanted: impl Fn(&Path) -> bool) {
        for (index, folder) in view.additive.iter().enumerate() {
            let upper = self.dir.join(additions_name(index));
            let entries = WalkDir::new(&upper).into_iter().flatten();
            for file in entries.filter(|entry| entry.file_type().is_file()) {
                let target = folder.join(file.path().strip_prefix(&upper).unwrap_or(file.path()));
                if wanted(&target) && matches!(look(&target), Ok(None)) {
                    let made = fs::create_dir_all(target.parent().unwrap_or(folder));
                    let _ = made.and_then(|()| fs::hard_link(file.path(), &target));
                }
            }
        }
    }

    /// Frees the room set aside for a journal, and says whether the disk was full before that.
    pub fn release_reserve(&self) -> io::Result<bool> {
        let full = self.reserve(2 * RESERVE_BYTES).is_err();
        File::create(self.dir.join(RESERVE))?;
        Ok(full)
    }

    /// Not every file system can set room aside, so only a lack of it is an error.
    fn reserve(&self, bytes: u64) -> io::Result<()> {
        let file = File::options().append(true).create(true).open(self.dir.join(RESERVE))?;
        match rustix::fs::fallocate(file, FallocateFlags::empty(), 0, bytes) {
            Err(error @ (Errno::NOSPC | Errno::DQUOT)) => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Whether a process is still running on the view.
    pub fn is_live(&self) -> io::Result<bool> {
        Ok(!is_granted(File::open(self.dir.join(LAYOUT))?.try_lock_shared())?)
    }

    /// Whether the command wrote nothing at all, which can be told without the store's lock.
    pub fn is_blank(&self) -> io::Result<bool> {
        for (index, layer) in self.layout()?.layers.iter().enumerate() {
            let upper = self.dir.join(upper_name(index));
            if crate::Stamp::at(&upper)?.is_none_or(|stamp| stamp.mode != layer.mode)
                || fs::read_dir(&upper)?.next().is_some()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// How the view differs from the tree at `root`, sorted by path. `whole` is asked about each
    /// new folder, with its path and where it is stored; one that it accepts becomes a single
    /// change.
    pub fn changes(
        &self,
        root: &Path,
        whole: &mut dyn FnMut(&Path, &Path) -> bool,
    ) -> io::Result<Vec<Change>> {
        let layout = self.layout()?;
        let mut reader = Reader::new(root, layout.started, whole);
        for (index, layer) in layout.layers.iter().enumerate() {
            reader.read(layer, &self.dir.join(upper_name(index)))?;
        }
        Ok(reader.finish())
    }

    /// When the command started, by the clock that stamps files.
    pub fn started(&self) -> io::Result<Time> {
        Ok(self.layout()?.started)
    }

    /// The layout is written before the command starts, so an unfinished one means that nothing
    /// ran.
    fn layout(&self) -> io::Result<Layout> {
        match serde_json::from_slice(&fs::read(self.dir.join(LAYOUT))?) {
            Err(error) if error.is_eof() => Ok(Layout::default()),
            layout => Ok(layout?),
        }
    }

    /// Stores a sidecar: a value, such as a journal, for whichever process takes the stage over.
    pub fn write_sidecar(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        write_atomically(&self.sidecar_path(name), &serde_json::to_vec(value)?)
    }

    /// Reads a sidecar.
    pub fn sidecar<T: DeserializeOwned>(&self, name: &str) -> io::Result<Option<T>> {
        let bytes = if_present(fs::read(self.sidecar_path(name)))?;
        Ok(bytes.map(|bytes| serde_json::from_slice(&bytes)).transpose()?)
    }

    /// Renames a sidecar, which works on a full disk too.
    pub fn rename_sidecar(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.sidecar_path(from), self.sidecar_path(to))
    }

    /// Forgets a sidecar.
    pub fn remove_sidecar(&self, name: &str) -> io::Result<()> {
        fs::remove_file(self.sidecar_path(name))
    }

    fn sidecar_path(&self, name: &str) -> PathBuf {
        self.dir.join(format!("{name}.json"))
    }

    /// Leaves a blank stage to be removed while a later command runs. Freeing its folders can take
    /// longer than all the rest of a command's overhead.
    pub fn retire(self) -> io::Result<()> {
        fs::rename(&self.dir, self.dir.with_extension(RETIRED))
    }

    /// Discards the stage and all that is left in it.
    pub fn remove(self) -> io::Result<()> {
        // Done first, so that a half-removed layer is never read as a set of changes.
        fs::remove_file(self.dir.join(LAYOUT))?;
        remove_tree(&self.dir)
    }
}

/// The present, by the clock that stamps files, which lags the system's by up to a tick.
///
/// Since Linux 6.13, changing a file whose time has just been read gives it an exact time, and no
/// later change anywhere gets an earlier one. So every earlier change is at or before the first
/// time read here, and every later change after it. Older kernels can miss a change within the same
/// tick.
#[cfg(target_os = "linux")]
fn file_clock(file: &File) -> io::Result<Time> {
    let touch = || file.metadata().and_then(|before| file.set_permissions(before.permissions()));
    touch()?;
    let now = Time::changed(&file.metadata()?);
    touch()?;
    Ok(now)
}
