// The source file that the precompiled header is built for.
