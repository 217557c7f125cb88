#include "../suite.h"

#include "../../../lib/base/sha256.h"

/* NIST's examples, and lengths around the end of a block, with the digests of Python's hashlib. */
static const struct {
    const char *piece;
    int repeats;
    const char *digest;
} known[] = {
    {"", 1, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
    {"abc", 1, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
    {"a", 55, "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318"},
    {"a", 56, "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a"},
    {"a", 63, "7d3e74a05d7db15bce4ad9ec0658ea98e3f06eeecf16b4c6fff2da457ddc2f34"},
    {"a", 64, "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb"},
    {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq", 1,
     "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"},
    {"\xff\x80", 100, "606c4900c98e29de747a0fcf3a0bce2a55790ad1aafd7662f6f99f50cb2b1fc6"},
    {"a", 1000000, "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"},
};

TEST_EACH(sha256_gives_the_known_digest, COUNT(known)) {
    sha256 sum = {0};
    for (int i = 0; i < known[_i].repeats; i++)
        sha256_add(&sum, known[_i].piece, (int64_t)strlen(known[_i].piece));
    const digest found = sha256_finish(sum);
    ck_assert_str_eq(found.hex, known[_i].digest);
}
