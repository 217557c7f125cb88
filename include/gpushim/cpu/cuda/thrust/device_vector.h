#error "Thrust's vectors are for host code, and only device code is compiled"
