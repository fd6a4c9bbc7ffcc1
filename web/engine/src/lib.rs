//! The native part of morula.js.
