// Freezing N above 2 or below 1, or the workgroup size to 0, is an error.
#version 450
layout(local_size_x_id = 1) in;
layout(constant_id = 0) const int N = 2;
layout(binding = 0) buffer B { uint a[N]; uint b; };
void main() { a[N - 1] = 1; b = 7; }
