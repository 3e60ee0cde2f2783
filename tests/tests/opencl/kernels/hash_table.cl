// Counts keys in an open-addressed table, and marks the slots that were reached by probing.
typedef struct { uint key; int count; uchar probed, reserved[3]; } Slot;

kernel void hash_table(global const uint *keys, volatile global Slot *table, uint mask) {
  uint key = keys[get_global_id(0)];
  for (uint at = key * 2654435761u >> 7, probes = 0;; at++, probes++) {
    volatile global Slot *slot = &table[at & mask];
    uint held = atomic_cmpxchg(&slot->key, 0, key);
    if (held == 0 || held == key) {
      atomic_inc(&slot->count);
      slot->probed = probes > 0;
      return;
    }
  }
}
