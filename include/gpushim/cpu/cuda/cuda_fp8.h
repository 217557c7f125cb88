/* The CPU device has no 8-bit floats. CUB includes this, and must not find the toolkit's. */
