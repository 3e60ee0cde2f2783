// The nearest of the spheres that each ray hits, through a tree of bounding intervals on x.
typedef struct { float3 origin, direction; } Ray;
typedef struct { float distance; int sphere; bool found; } Hit;
typedef struct { float low, high; short left, right; } Node; // A leaf has its sphere in `right`, and -1 in `left`.

Hit intersect(Ray ray, float4 sphere, int index) {
  float3 to = sphere.xyz - ray.origin;
  float along = dot(to, ray.direction), inside = sphere.w * sphere.w - dot(to, to) + along * along;
  return inside < 0 ? (Hit){INFINITY, -1, false} : (Hit){along - sqrt(inside), index, true};
}

kernel void ray_tracer(constant Node *nodes, constant float4 *spheres, global Hit *hits) {
  Ray ray = {(float3)(get_global_id(0) * 0.125f, 0, -5), normalize((float3)(0, 0, 2))};
  Hit best = {INFINITY, -1, false};
  constant Node *stack[8], **top = stack;
  *top++ = nodes;
  while (top != stack) {
    constant Node *node = *--top;
    if (ray.origin.x < node->low || ray.origin.x > node->high)
      continue;
    if (node->left >= 0) {
      *top++ = nodes + node->left;
      *top++ = nodes + node->right;
      continue;
    }
    Hit hit = intersect(ray, spheres[node->right], node->right);
    if (hit.found && hit.distance < best.distance)
      best = hit;
  }
  hits[get_global_id(0)] = best;
}
