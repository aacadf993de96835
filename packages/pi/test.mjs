// The extension's own tests. They need git, and `shepherd` on PATH or in SHEPHERD_NATIVE_BIN.

import "./test/adapter.mjs";
import "./test/contract.mjs";
import "./test/exchange.mjs";
import "./test/sessions.mjs";
import "./test/stops.mjs";
