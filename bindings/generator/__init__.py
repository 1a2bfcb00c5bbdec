"""Turns the routine table in capi/spec into whole files. Each target is a module with a `generate(spec)`."""
