#version 450
// Integer arithmetic and texture reads, for `hot-code`. The shaders of the tests have little of either.

layout(binding = 0) uniform sampler2D tiles;
layout(push_constant) uniform Grid { uint columns; int shift; } grid;
layout(location = 0) flat in uint cell;
layout(location = 1) in vec2 place;
layout(location = 0) out vec4 color;

void main() {
    uvec2 tile = uvec2(cell % grid.columns, cell / grid.columns) + uvec2(cell % 8u, cell / 4u);
    int level = (grid.shift * 4 - 1) / 3 + int((cell >> 2u) & 3u);
    vec4 sum = vec4(0.0);
    for (int tap = -1; tap <= 1; tap++) {
        sum += textureLod(tiles, place + vec2(tile) + float(tap * tap), float(level));
    }
    color = mix(sum / 3.0, vec4(1.0), lessThan(sum, vec4(0.5)));
}
