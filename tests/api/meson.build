# Checks of the headers, the libraries' symbols and the documents.
public_libraries = {'evcl': libevcl}
abi_compilers = ['evcl=' + ' '.join(cc.cmd_array())]
mpicc = find_program('mpicc', required: false)
if is_variable('libevcl_mpi')
  public_libraries += {'evcl-mpi': libevcl_mpi}
  if mpicc.found()
    abi_compilers += 'evcl-mpi=' + mpicc.full_path()
  endif
endif

abi_tool = [python3, '-B', files('../../tools/api/abi.py')]
run_target('update-abi', command: [abi_tool, 'update', abi_compilers])

list_operations = executable(
  'list_operations',
  'list_operations.c',
  include_directories: [public_headers, private_headers],
  link_with: libevcl.get_static_lib(),
  dependencies: opencl,
)
operations_page = files('../../docs/operations.md')
run_target('update-operations', command: ['sh', '-c', '"$0" > "$1"', list_operations, operations_page])
test('api-operations', find_program('sh'), args: ['-c', '"$0" | diff "$1" -', list_operations, operations_page], suite: 'api')
names_page = files('../../docs/numpy-names.md')
run_target('update-numpy-names', command: ['sh', '-c', '"$0" numpy > "$1"', list_operations, names_page])
test('api-numpy-names', find_program('sh'), args: ['-c', '"$0" numpy | diff "$1" -', list_operations, names_page], suite: 'api')

library_files = []
foreach name, library : public_libraries
  library_files += [name, library.get_shared_lib(), library.get_static_lib()]
endforeach

api_tests = {
  'abi': [abi_compilers],
  'exports': library_files,
  'headers': [abi_compilers],
  'layers': [libevcl.get_static_lib()],
  'links': [],
  'manuals': [evcl_command, api_reference, library_files],
}
foreach name, arguments : api_tests
  test(
    'api-' + name,
    python3,
    args: [files('test_@0@.py'.format(name)), arguments],
    env: api_tool_settings,
    suite: 'api',
    timeout: 300,
  )
endforeach

gate_arguments = public_libraries.keys()
foreach command : gated_commands
  gate_arguments += ['--', command]
endforeach
test(
  'api-gates',
  python3,
  args: [files('test_gates.py'), gate_arguments],
  env: test_settings + uncached + api_tool_settings + {'EVCL_TEST_HAS_VKFFT': has_vkfft.to_string()},
  priority: 2,
  suite: 'device',
  timeout: 1800,
)
