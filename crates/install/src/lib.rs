//! Wires hosts to Shepherd, undoes that, and checks it.
