// The static program's memory allocator. musl's own is a twentieth of the size that the program may
// have, and goes to the kernel for every buffer of output. This one serves a single thread.
#include <sys/mman.h>

#include <bit>
#include <cstddef>
#include <cstdlib>
#include <cstring>

namespace {

// It lies before each block. A block's size, with it, is a power of two.
struct alignas(std::max_align_t) BlockHeader {
  size_t size;
  BlockHeader* next_free;
};

// Blocks up to this size are cut from slabs and kept for reuse. Larger ones are mapped one by one.
constexpr size_t kSlabSize = size_t{1} << 20;

BlockHeader* free_blocks[std::bit_width(kSlabSize)];  // By the exponent of their size.
char* slab = nullptr;
size_t slab_left = 0;

char* MapPages(size_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? nullptr : static_cast<char*>(pages);
}

BlockHeader* TakeBlock(size_t size) {
  if (size > kSlabSize) return reinterpret_cast<BlockHeader*>(MapPages(size));
  BlockHeader*& list = free_blocks[std::countr_zero(size)];
  if (BlockHeader* block = list) {
    list = block->next_free;
    return block;
  }
  if (size > slab_left) {
    // What is left of the old slab was never touched, and so takes no memory.
    slab = MapPages(kSlabSize);
    slab_left = slab == nullptr ? 0 : kSlabSize;
    if (slab == nullptr) return nullptr;
  }
  slab_left -= size;
  return reinterpret_cast<BlockHeader*>(slab + slab_left);
}

}  // namespace

// The C library calls these too, so the compiler must keep them, and must not merge calloc's two
// steps into a call of calloc.
// NOLINTBEGIN(readability-*): the library chose these names.
extern "C" {

[[gnu::used, gnu::noinline]] void* malloc(size_t wanted) noexcept {
  if (wanted > size_t{1} << 46) return nullptr;
  const size_t size = std::bit_ceil(wanted + sizeof(BlockHeader));
  BlockHeader* block = TakeBlock(size);
  if (block == nullptr) return nullptr;
  block->size = size;
  return block + 1;
}

[[gnu::used, gnu::noinline]] void free(void* memory) noexcept {
  if (memory == nullptr) return;
  BlockHeader* block = static_cast<BlockHeader*>(memory) - 1;
  if (block->size > kSlabSize) {
    munmap(block, block->size);
    return;
  }
  BlockHeader*& list = free_blocks[std::countr_zero(block->size)];
  block->next_free = list;
  list = block;
}

[[gnu::used]] void* calloc(size_t count, size_t size) noexcept {
  size_t total = 0;
  void* volatile memory = __builtin_mul_overflow(count, size, &total) ? nullptr : malloc(total);
  return memory == nullptr ? nullptr : memset(memory, 0, total);
}

}  // extern "C"
// NOLINTEND(readability-*)
