//! Scratch repositories, a scripted model server and drivers for real hosts.
