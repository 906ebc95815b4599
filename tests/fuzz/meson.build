if not can_wrap
  subdir_done()
endif

fuzz_sources = files('idle_driver.c', 'targets.c')
fuzz_link_arguments = ['-Wl,--wrap=evi_os_open']
program = executable('test_corpus', 'test_corpus.c', fuzz_sources, link_args: fuzz_link_arguments, kwargs: wrapping)
test('corpus', program, args: meson.current_source_dir() / 'corpus', suite: 'host', timeout: 120)

# Only ci/fuzz builds this, with clang.
fuzz_link_arguments += '-fsanitize=fuzzer'
executable('fuzzer', 'fuzzer.c', fuzz_sources, link_args: fuzz_link_arguments, build_by_default: false, kwargs: wrapping)
