//! Which files are tests, by each common language's conventions.

use shepherd_policy::{Scope, ScopeError};

/// Folders of tests, fixtures and snapshots.
const FOLDERS: &str = "test tests spec __tests__ __mocks__ __fixtures__ __snapshots__ \
    testdata test-data test_data fixtures snapshots e2e cypress Tests *.Tests *.Test androidTest \
    integrationTest integration_test testFixtures";

/// Tests and snapshots that lie beside the source.
const FILES: &str = "test_* *_test.* *_tests.* *-test.* *.test.* *.test-d.* *.spec.* *_spec.* *.cy.* \
    test.* tests.* *_unittest.* *{Test,Tests,Spec,IT}.{java,kt,scala,groovy,cs,fs,swift,php,hs} \
    *.snap *.ambr *.golden *.approved.* *.verified.* *.feature *.bats \
    {test,run-test,run_test,runtest,check,suite}*.{sh,bash}";

/// What tells a test runner which tests to run, and how.
const RUNNER_CONFIG: &str = "conftest.py {,.}pytest.{ini,toml} tox.ini noxfile.py \
    {jest,vitest,playwright,cypress,ava}.{config,setup,workspace}.* setupTests.* karma.conf.* \
    .mocharc.* .taprc jasmine.json tsconfig.{test,spec}.json .rspec phpunit.xml{,.dist} \
    *.runsettings nextest.toml";

/// What a build tool reads before it does anything.
const MANIFESTS: &str = "Cargo.toml package.json package-lock.json pnpm-lock.yaml tsconfig.json \
    pyproject.toml setup.cfg go.mod go.sum pom.xml build.gradle{,.kts} Gemfile *.lock";

fn anywhere(names: impl Iterator<Item = String>) -> Result<Scope, ScopeError> {
    Scope::new(names.map(|name| format!("**/{name}")))
}

/// The test files of a project that does not set `[verify] tests`.
pub fn default_tests() -> Result<Scope, ScopeError> {
    let folders = FOLDERS.split(' ').map(|folder| format!("{folder}/**"));
    anywhere(folders.chain(FILES.split(' ').chain(RUNNER_CONFIG.split(' ')).map(String::from)))
}

pub(super) fn manifests() -> Result<Scope, ScopeError> {
    anywhere(MANIFESTS.split(' ').map(String::from))
}

pub(super) fn runner_config() -> Result<Scope, ScopeError> {
    anywhere(RUNNER_CONFIG.split(' ').map(String::from))
}
