/* The code that hook calls and staged commands run, from `cargo xtask order`. A name that no longer
   exists does no harm, and one that is missing costs at most a page fault. */
SECTIONS {
  .text.hook : {
    */libc.a:__longjmp.o(.text .text.*)
    */libc.a:_exit.o(.text .text.*)
    */libc.a:brk.o(.text .text.*)
    */libc.a:bsd-_setjmp.o(.text .text.*)
    */libc.a:clock_gettime.o(.text .text.*)
    */libc.a:close.o(.text .text.*)
    */libc.a:close_nocancel.o(.text .text.*)
    */libc.a:ctype-info.o(.text .text.*)
    */libc.a:cxa_atexit.o(.text .text.*)
    */libc.a:dl-debug.o(.text .text.*)
    */libc.a:dl-early_allocate.o(.text .text.*)
    */libc.a:dl-error.o(.text .text.*)
    */libc.a:dl-exception.o(.text .text.*)
    */libc.a:dl-find_object.o(.text .text.*)
    */libc.a:dl-load.o(.text .text.*)
    */libc.a:dl-lookup.o(.text .text.*)
    */libc.a:dl-open.o(.text .text.*)
    */libc.a:dl-origin.o(.text .text.*)
    */libc.a:dl-reloc-static-pie.o(.text .text.*)
    */libc.a:dl-reloc.o(.text .text.*)
    */libc.a:dl-support.o(.text .text.*)
    */libc.a:dl-sym.o(.text .text.*)
    */libc.a:dl-tls.o(.text .text.*)
    */libc.a:dl-tls_init_tp.o(.text .text.*)
    */libc.a:dl-tunables.o(.text .text.*)
    */libc.a:dlerror.o(.text .text.*)
    */libc.a:dlsym.o(.text .text.*)
    */libc.a:elision-conf.o(.text .text.*)
    */libc.a:errno-loc.o(.text .text.*)
    */libc.a:exit.o(.text .text.*)
    */libc.a:fcntl64.o(.text .text.*)
    */libc.a:fcntl_nocancel.o(.text .text.*)
    */libc.a:filedoalloc.o(.text .text.*)
    */libc.a:fileops.o(.text .text.*)
    */libc.a:flock.o(.text .text.*)
    */libc.a:fstat64.o(.text .text.*)
    */libc.a:fstatat64.o(.text .text.*)
    */libc.a:genops.o(.text .text.*)
    */libc.a:getauxval.o(.text .text.*)
    */libc.a:getenv.o(.text .text.*)
    */libc.a:getline.o(.text .text.*)
    */libc.a:getpagesize.o(.text .text.*)
    */libc.a:getpid.o(.text .text.*)
    */libc.a:getppid.o(.text .text.*)
    */libc.a:getrandom.o(.text .text.*)
    */libc.a:getrlimit64.o(.text .text.*)
    */libc.a:init-first.o(.text .text.*)
    */libc.a:init-misc.o(.text .text.*)
    */libc.a:iofclose.o(.text .text.*)
    */libc.a:iofopen.o(.text .text.*)
    */libc.a:iogetdelim.o(.text .text.*)
    */libc.a:isoc99_sscanf.o(.text .text.*)
    */libc.a:libc-cleanup.o(.text .text.*)
    */libc.a:libc-start.o(.text .text.*)
    */libc.a:libc-tls.o(.text .text.*)
    */libc.a:libc_early_init.o(.text .text.*)
    */libc.a:libc_sigaction.o(.text .text.*)
    */libc.a:lseek64.o(.text .text.*)
    */libc.a:lstat64.o(.text .text.*)
    */libc.a:malloc.o(.text .text.*)
    */libc.a:memchr-*(.text .text.*)
    */libc.a:memchr.o(.text .text.*)
    */libc.a:memcmp-*(.text .text.*)
    */libc.a:memcmp.o(.text .text.*)
    */libc.a:memcpy.o(.text .text.*)
    */libc.a:memmove-*(.text .text.*)
    */libc.a:memmove.o(.text .text.*)
    */libc.a:mempcpy.o(.text .text.*)
    */libc.a:memset-*(.text .text.*)
    */libc.a:memset.o(.text .text.*)
    */libc.a:mmap64.o(.text .text.*)
    */libc.a:mprotect.o(.text .text.*)
    */libc.a:munmap.o(.text .text.*)
    */libc.a:open64.o(.text .text.*)
    */libc.a:open64_nocancel.o(.text .text.*)
    */libc.a:opendir.o(.text .text.*)
    */libc.a:poll.o(.text .text.*)
    */libc.a:pread64.o(.text .text.*)
    */libc.a:pthread_attr_destroy.o(.text .text.*)
    */libc.a:pthread_attr_extension.o(.text .text.*)
    */libc.a:pthread_attr_getstack.o(.text .text.*)
    */libc.a:pthread_attr_init.o(.text .text.*)
    */libc.a:pthread_attr_setaffinity.o(.text .text.*)
    */libc.a:pthread_getaffinity.o(.text .text.*)
    */libc.a:pthread_getattr_np.o(.text .text.*)
    */libc.a:pthread_mutex_conf.o(.text .text.*)
    */libc.a:pthread_mutex_destroy.o(.text .text.*)
    */libc.a:pthread_mutex_init.o(.text .text.*)
    */libc.a:pthread_mutex_lock.o(.text .text.*)
    */libc.a:pthread_mutex_unlock.o(.text .text.*)
    */libc.a:pthread_mutexattr_destroy.o(.text .text.*)
    */libc.a:pthread_mutexattr_init.o(.text .text.*)
    */libc.a:pthread_mutexattr_settype.o(.text .text.*)
    */libc.a:pthread_self.o(.text .text.*)
    */libc.a:rawmemchr-*(.text .text.*)
    */libc.a:rawmemchr.o(.text .text.*)
    */libc.a:read.o(.text .text.*)
    */libc.a:read_nocancel.o(.text .text.*)
    */libc.a:readlink.o(.text .text.*)
    */libc.a:sbrk.o(.text .text.*)
    */libc.a:setjmp.o(.text .text.*)
    */libc.a:sigaction.o(.text .text.*)
    */libc.a:sigaltstack.o(.text .text.*)
    */libc.a:sigjmp.o(.text .text.*)
    */libc.a:signal.o(.text .text.*)
    */libc.a:stat64.o(.text .text.*)
    */libc.a:stpcpy.o(.text .text.*)
    */libc.a:strcasecmp.o(.text .text.*)
    */libc.a:strcasecmp_l.o(.text .text.*)
    */libc.a:strchr-*(.text .text.*)
    */libc.a:strchr.o(.text .text.*)
    */libc.a:strchrnul.o(.text .text.*)
    */libc.a:strcmp-*(.text .text.*)
    */libc.a:strcmp.o(.text .text.*)
    */libc.a:strcpy.o(.text .text.*)
    */libc.a:strcspn-sse4.o(.text .text.*)
    */libc.a:strcspn.o(.text .text.*)
    */libc.a:strdup.o(.text .text.*)
    */libc.a:strlen-*(.text .text.*)
    */libc.a:strlen.o(.text .text.*)
    */libc.a:strncase.o(.text .text.*)
    */libc.a:strncase_l.o(.text .text.*)
    */libc.a:strncmp-*(.text .text.*)
    */libc.a:strncmp.o(.text .text.*)
    */libc.a:strncpy.o(.text .text.*)
    */libc.a:strnlen.o(.text .text.*)
    */libc.a:strops.o(.text .text.*)
    */libc.a:strpbrk.o(.text .text.*)
    */libc.a:strrchr-*(.text .text.*)
    */libc.a:strrchr.o(.text .text.*)
    */libc.a:strsep.o(.text .text.*)
    */libc.a:strspn.o(.text .text.*)
    */libc.a:strstr-sse2-unaligned.o(.text .text.*)
    */libc.a:strstr.o(.text .text.*)
    */libc.a:strtoul.o(.text .text.*)
    */libc.a:strtoul_l.o(.text .text.*)
    */libc.a:syscall.o(.text .text.*)
    */libc.a:sysconf.o(.text .text.*)
    */libc.a:vfscanf-internal.o(.text .text.*)
    */libc.a:wcslen.o(.text .text.*)
    */libc.a:wcsnlen.o(.text .text.*)
    */libc.a:wmemchr.o(.text .text.*)
    */libc.a:wmemset.o(.text .text.*)
    */libc.a:write.o(.text .text.*)
    *(
    .text.*_Exit
    .text.*_IO_cleanup
    .text.*_IO_default_finish
    .text.*_IO_doallocbuf
    .text.*_IO_file_close
    .text.*_IO_file_close_it
    .text.*_IO_file_doallocate
    .text.*_IO_file_finish
    .text.*_IO_file_fopen
    .text.*_IO_file_open
    .text.*_IO_file_read
    .text.*_IO_file_stat
    .text.*_IO_file_underflow
    .text.*_IO_flush_all_lockp
    .text.*_IO_link_in
    .text.*_IO_new_file_init_internal
    .text.*_IO_no_init
    .text.*_IO_setb
    .text.*_IO_sputbackc
    .text.*_IO_str_init_static_internal
    .text.*_IO_switch_to_get_mode
    .text.*_IO_un_link
    .text.*_IO_un_link.*
    .text.*_IO_unsave_markers
    .text.*_RINvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger17stored_dispatchesTRNtNtCs*_5alloc6string6StringINtNtCs*_4core6option6OptionReEEEB*_
    .text.*_RINvMNtCs*_15shepherd_ledger9decisionsNtB*_8Decision3newRNtNtCs*_3std4path4PathECs*_13shepherd_hook
    .text.*_RINvMNtCs*_15shepherd_policy7verdictNtB*_7Verdict5aboutNtNtCs*_5alloc6string6StringECs*_16shepherd_project
    .text.*_RINvMNtCs*_15shepherd_policy7verdictNtB*_7Verdict5aboutReECs*_13shepherd_hook
    .text.*_RINvMNtCs*_15shepherd_policy7verdictNtB*_7Verdict8and_thenNCNvMNtB*_6engineNtB*_6Policy5shells_0EB*_
    .text.*_RINvMNtCs*_4core3stre12trim_matchesAcj2_ECs*_15shepherd_policy
    .text.*_RINvMNtCs*_4core3stre12trim_matchesNvMNtNtB*_4char7methodsc13is_whitespaceECs*_13shepherd_hook
    .text.*_RINvMNtCs*_4core3stre12trim_matchesNvMNtNtB*_4char7methodsc13is_whitespaceECs*_15shepherd_policy
    .text.*_RINvMNtCs*_4core3stre12trim_matchesNvMNtNtB*_4char7methodsc13is_whitespaceECs*_16shepherd_project
    .text.*_RINvMNtCs*_4core3stre18trim_start_matchesNvMNtNtB*_4char7methodsc13is_whitespaceECs*_15shepherd_policy
    .text.*_RINvMNtCs*_4core6optionINtB*_6OptionNtNtCs*_14shepherd_shell8programs6LaunchE6map_orINtNtB*_6result6ResultuNtNtB*_6limits7ProblemENCNvMNtNtB*_4walk3runNtB*_4Walk3runs_0EB*_
    .text.*_RINvMNtCs*_6anyhow5errorNtB*_5Error9constructNtNtCs*_15shepherd_policy7verdict7RefusalECs*_13shepherd_hook
    .text.*_RINvMNtCs*_8rusqlite9statementNtB*_9Statement14bind_parameterRNtNtCs*_5alloc6string6StringECs*_15shepherd_ledger
    .text.*_RINvMNtCs*_8rusqlite9statementNtB*_9Statement9query_mapNtNtCs*_15shepherd_ledger8dispatch8DispatchAINtNtCs*_4core6option6OptionReEj2_NvNtB*_10dispatches6decodeECs*_13shepherd_hook
    .text.*_RINvMNtNtCs*_14shepherd_shell6syntax6cursorNtB*_6Parser7attemptNvMNtB*_8commandsB*_17empty_parenthesesEB*_
    .text.*_RINvMNtNtCs*_3std4sync9once_lockINtB*_8OnceLockINtNtB*_14reentrant_lock13ReentrantLockINtNtCs*_4core4cell7RefCellINtNtNtNtB*_2io8buffered10linewriter10LineWriterNtNtB*_5stdio9StdoutRawEEEE10initializeNCINvB*_11get_or_initNCNvB*_6stdout0E0zEB*_.*
    .text.*_RINvMNtNtCs*_3std4sync9once_lockINtB*_8OnceLockINtNtB*_14reentrant_lock13ReentrantLockINtNtCs*_4core4cell7RefCellINtNtNtNtB*_2io8buffered10linewriter10LineWriterNtNtB*_5stdio9StdoutRawEEEE10initializeNCINvB*_11get_or_initNCNvB*_7cleanup0E0zEB*_
    .text.*_RINvMNtNtCs*_3std4sync9once_lockINtB*_8OnceLockINtNtNtB*_6poison5mutex5MutexINtNtNtNtB*_2io8buffered9bufreader9BufReaderNtNtB*_5stdio8StdinRawEEE10initializeNCINvB*_11get_or_initNCNvB*_5stdin0E0zEB*_.*
    .text.*_RINvMNtNtCs*_4core4cell4onceINtB*_8OnceCellINtNtB*_6option6OptionNtNtCs*_15shepherd_policy9predicate9PredicateEE8try_initNCINvB*_11get_or_initNCNvMNtB*_6engineNtB*_6Policy9predicates0_0E0zEB*_.*
    .text.*_RINvMNtNtCs*_4core4cell4onceINtB*_8OnceCellNtNtCs*_15shepherd_ledger8database6LedgerE8try_initNCINvB*_11get_or_initNCNCINvNtCs*_16shepherd_project7project6cachedB*_NCNvMB*_NtB*_7Project6ledger0E00E0zEB*_
    .text.*_RINvMNtNtCs*_4core4cell4onceINtB*_8OnceCellNtNtCs*_16shepherd_project6config6ConfigE8try_initNCINvB*_11get_or_initNCNCINvNtB*_7project6cachedB*_NCNvMB*_NtB*_7Project6config0E00E0zEB*_
    .text.*_RINvMs0_NtCs*_14shepherd_hosts7payloadNtB*_6Fields3getNtNtCs*_5alloc6string6StringEB*_
    .text.*_RINvMs0_NtCs*_15shepherd_ledger5tasksNtNtB*_8database6Ledger15select_attemptsARDNtNtNtCs*_8rusqlite5types6to_sql5ToSqlNtNtCs*_4core6marker4SyncNtB*_4SendEL_j0_EB*_.*
    .text.*_RINvMs3_NtCs*_8indexmap3mapINtB*_8IndexMapNtNtCs*_5alloc6string6StringNtNtCs*_10serde_json5value5ValueE3getB*_ECs*_14shepherd_hosts
    .text.*_RINvMs5_NtCs*_8rusqlite3rowNtB*_3Row3getjINtNtCs*_15shepherd_ledger4json4JsonNtNtB*_5tasks7AttemptEEB*_
    .text.*_RINvMs5_NtCs*_8rusqlite3rowNtB*_3Row3getjINtNtCs*_4core6option6OptionxEECs*_15shepherd_ledger
    .text.*_RINvMs5_NtCs*_8rusqlite3rowNtB*_3Row3getjxECs*_15shepherd_ledger
    .text.*_RINvMs6_NtCs*_9hashbrown3rawINtB*_8RawTablejE14reserve_rehashNCINvNtCs*_8indexmap5inner8get_hashNtNtCs*_5alloc6string6StringNtNtCs*_10serde_json5value5ValueE0EB*_
    .text.*_RINvMs_NtNtNtCs*_5alloc11collections5btree6removeINtNtB*_4node6HandleINtB*_7NodeRefNtNtB*_6marker3MutNtNtCs*_15shepherd_policy4role4RoleNtB*_8RoleSpecNtB*_4LeafENtB*_2KVE14remove_leaf_kvNCNvMs7_NtNtB*_3map5entryINtB*_13OccupiedEntryB*_B*_E9remove_kv0NtNtB*_5alloc6GlobalEB*_
    .text.*_RINvMs_NtNtNtCs*_5alloc11collections5btree6removeINtNtB*_4node6HandleINtB*_7NodeRefNtNtB*_6marker3MutjNtNtNtNtNtNtCs*_3std3sys3pal4unix14stack_overflow11thread_info10ThreadInfoNtB*_4LeafENtB*_2KVE14remove_leaf_kvNCNvMs7_NtNtB*_3map5entryINtB*_13OccupiedEntryjB*_E9remove_kv0NtNtB*_5alloc6GlobalEB*_
    .text.*_RINvMsx_NtNtCs*_4core3str7patternNtB*_14TwoWaySearcher4nextNtB*_9MatchOnlyECs*_15shepherd_policy
    .text.*_RINvMsx_NtNtCs*_4core3str7patternNtB*_14TwoWaySearcher9next_backNtB*_9MatchOnlyECs*_16shepherd_confine
    .text.*_RINvNtCs*_10serde_json2de10from_traitNtNtB*_4read7StrReadNtNtCs*_5alloc6string6StringECs*_14shepherd_hosts
    .text.*_RINvNtCs*_10serde_json3ser18format_escaped_strQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterECs*_15shepherd_ledger
    .text.*_RINvNtCs*_10serde_json3ser18format_escaped_strQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterECs*_16shepherd_project
    .text.*_RINvNtCs*_10serde_json4read11next_or_eofNtB*_9SliceReadEB*_
    .text.*_RINvNtCs*_10serde_json4read12parse_escapeNtB*_9SliceReadEB*_
    .text.*_RINvNtCs*_10serde_json5value8to_valueRINtNtB*_3map3MapNtNtCs*_5alloc6string6StringNtB*_5ValueEECs*_14shepherd_hosts
    .text.*_RINvNtCs*_14shepherd_hosts5reply8envelopeATReNtNtCs*_10serde_json5value5ValueEj1_EB*_
    .text.*_RINvNtCs*_14shepherd_hosts5reply8envelopeATReNtNtCs*_10serde_json5value5ValueEj2_EB*_
    .text.*_RINvNtCs*_3std2io19default_read_to_endINtB*_4TakeNtNtB*_2fs4FileEECs*_16shepherd_project
    .text.*_RINvNtCs*_3std2io19default_read_to_endNtNtB*_2fs4FileEB*_
    .text.*_RINvNtCs*_3std2io19default_read_to_endRNtNtB*_2fs4FileEB*_.*
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtB*_4cell7RefCellINtNtB*_6option6OptionINtNtCs*_5alloc3vec3VecNtNtCs*_15shepherd_policy4wire4StepEEEECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtB*_6option6OptionNtNtCs*_14shepherd_hosts5event5ChildEECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtB*_6option6OptionNtNtCs*_15shepherd_policy7verdict7RefusalEECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtB*_6option6OptionNtNtCs*_3std9backtrace9BacktraceEECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_10serde_json3map3MapNtNtCs*_5alloc6string6StringNtNtB*_5value5ValueEECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecINtCs*_8indexmap6BucketNtNtB*_6string6StringNtNtCs*_10serde_json5value5ValueEEECs*_14shepherd_hosts
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtCs*_14shepherd_shell6syntax5ChainEEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtCs*_14shepherd_shell7options4FlagEEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtCs*_15shepherd_policy9predicate4RuleEECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtNtCs*_14shepherd_shell6syntax9redirects7HeredocEEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtNtCs*_15shepherd_policy5scope4glob11AlternativeEEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtNtCs*_15shepherd_policy5scope4glob4GlobEECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtNtCs*_15shepherd_policy5scope4glob4GlobEECs*_14shepherd_tasks.*
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtNtCs*_15shepherd_policy5scope4glob4GlobEECs*_15shepherd_ledger
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtNtCs*_15shepherd_policy5scope4glob4GlobEECs*_16shepherd_project
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecTNtNtCs*_14shepherd_shell6syntax4LinkNtB*_8PipelineEEEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtCs*_5alloc3vec9into_iter8IntoIterNtNtCs*_15shepherd_ledger8dispatch8DispatchEECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtB*_4iter8adapters7flatten7FlattenIB*_INtNtB*_6result8IntoIterNtNtCs*_3std2fs7ReadDirEEEECs*_16shepherd_project
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtCs*_5alloc11collections5btree3map8BTreeMapNtNtB*_6string6StringNtNtNtCs*_13shepherd_dups4gate5judge7RewriteEECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtCs*_5alloc11collections5btree3map8BTreeMapNtNtCs*_15shepherd_policy4role4RoleNtB*_9ModelHintEECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtCs*_5alloc11collections5btree3map8BTreeMapNtNtCs*_15shepherd_policy8identity7HarnessIB*_NtNtB*_4role9ModelHintNtNtB*_6string6StringEEECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtCs*_5alloc11collections5btree3set8BTreeSetNtNtCs*_15shepherd_policy8identity10DispatchIdEECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtCs*_5alloc11collections5btree3set8BTreeSetNtNtCs*_15shepherd_policy8identity10DispatchIdEECs*_15shepherd_ledger
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtCs*_13shepherd_hook4HookEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_10serde_json5value5ValueECs*_14shepherd_hosts
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_13shepherd_hook5agent5AgentEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_hosts5event4KindECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_hosts5event6ChangeEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_hosts5reply5ReplyECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_hosts7payload6FieldsEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_shell6syntax4NodeEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_shell6syntax5PieceEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_shell6syntax5StageEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_shell6syntax8PipelineEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_shell7reading7ReadingECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_shell7reading8WorktreeECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_shell9variables9VariablesEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_tasks8standing5ClaimECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_ledger5tasks7AttemptECs*_14shepherd_tasks.*
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_ledger6recent6RecentEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_ledger6recent6RecentECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_ledger8database6LedgerECs*_16shepherd_project
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_ledger8dispatch5GrantEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_ledger8dispatch5GrantECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_ledger8dispatch8DispatchEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_ledger8dispatch8DispatchECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_ledger8dispatch8DispatchECs*_16shepherd_project
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_ledger9decisions8DecisionECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_policy3job3JobEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_policy3job3JobECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_policy7verdict5PartsECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_project6config11ShellConfigECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_project6ticket6TicketECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_project7project7ProjectECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_project8boundary8BoundaryECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_8rusqlite13raw_statement12RawStatementEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_8rusqlite13raw_statement12RawStatementECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_8rusqlite13raw_statement12RawStatementECs*_15shepherd_ledger
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_8rusqlite13raw_statement12RawStatementECs*_16shepherd_project
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_8rusqlite3row4RowsECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_8rusqlite3row4RowsECs*_15shepherd_ledger
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_8rusqlite3row4RowsECs*_16shepherd_project
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_8rusqlite5cache14StatementCacheECs*_16shepherd_project
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_8rusqlite5error5ErrorECs*_15shepherd_ledger
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_8rusqlite9statement9StatementEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_8rusqlite9statement9StatementECs*_13shepherd_hook
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_8rusqlite9statement9StatementECs*_15shepherd_ledger.*
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_8rusqlite9statement9StatementECs*_16shepherd_project
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtCs*_15shepherd_policy5scope4name4NameEB*_
    .text.*_RINvNtCs*_5alloc3str17join_generic_copyehINtNtB*_6borrow3CoweEECs*_16shepherd_project
    .text.*_RINvNtCs*_5alloc3str17join_generic_copyehNtNtB*_6string6StringECs*_13shepherd_hook
    .text.*_RINvNtCs*_5alloc3str17join_generic_copyehNtNtB*_6string6StringECs*_14shepherd_tasks
    .text.*_RINvNtCs*_5alloc3str17join_generic_copyehReECs*_15shepherd_policy
    .text.*_RINvNtCs*_6anyhow5error15object_downcastNtNtCs*_15shepherd_policy7verdict7RefusalECs*_13shepherd_hook
    .text.*_RINvNtCs*_6anyhow5error17object_drop_frontNtNtCs*_15shepherd_policy5scope10ScopeErrorECs*_13shepherd_hook
    .text.*_RINvNtNtCs*_3std3sys9backtrace28___rust_begin_short_backtraceFENtNtB*_7process8ExitCodeB*_ECs*_8shepherd
    .text.*_RINvNtNtCs*_4core4iter8adapters11try_processINtNtB*_3map3MapINtNtNtB*_5slice4iter4IterNtNtCs*_14shepherd_shell6syntax4WordENCNvMNtNtB*_4walk6expandNtB*_4Walk10expand_all0ENtNtB*_3arg3ArgINtNtB*_6result6ResultNtNtB*_7convert10InfallibleNtNtB*_6limits7ProblemENCINvXso_B*_IB*_INtNtCs*_5alloc3vec3VecB*_EB*_EINtNtNtB*_6traits7collect12FromIteratorIB*_B*_B*_EE9from_iterB*_E0B*_EB*_
    .text.*_RINvNtNtCs*_4core4iter8adapters11try_processINtNtCs*_8rusqlite3row10MappedRowsNvNtCs*_15shepherd_ledger10dispatches6decodeENtNtB*_8dispatch8DispatchINtNtB*_6result6ResultNtNtB*_7convert10InfallibleNtNtB*_5error5ErrorENCINvXso_B*_IB*_INtNtCs*_5alloc3vec3VecB*_EB*_EINtNtNtB*_6traits7collect12FromIteratorIB*_B*_B*_EE9from_iterB*_E0B*_EB*_
    .text.*_RINvNtNtNtNtCs*_4core5slice4sort6shared9smallsort25insertion_sort_shift_leftNtNtCs*_15shepherd_ledger8dispatch8DispatchNCINvMNtCs*_5alloc5sliceSB*_11sort_by_keyNtNtCs*_15shepherd_policy8identity10DispatchIdNCNCINvMNtB*_10dispatchesNtNtB*_8database6Ledger17select_dispatchesARDNtNtNtCs*_8rusqlite5types6to_sql5ToSqlNtNtB*_6marker4SyncNtB*_4SendEL_j0_NCNvB*_14all_dispatches0E0s0_0E0EB*_
    .text.*_RINvNvMs2_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerpE7reserve21do_reserve_and_handleNtNtB*_5alloc6GlobalEB*_.*
    .text.*_RINvNvMs2_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerpE7reserve21do_reserve_and_handleNtNtB*_5alloc6GlobalECs*_10serde_json
    .text.*_RINvNvMs2_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerpE7reserve21do_reserve_and_handleNtNtB*_5alloc6GlobalECs*_13shepherd_hook
    .text.*_RINvNvMs2_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerpE7reserve21do_reserve_and_handleNtNtB*_5alloc6GlobalECs*_14shepherd_hosts
    .text.*_RINvNvMs2_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerpE7reserve21do_reserve_and_handleNtNtB*_5alloc6GlobalECs*_14shepherd_shell
    .text.*_RINvNvMs2_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerpE7reserve21do_reserve_and_handleNtNtB*_5alloc6GlobalECs*_15shepherd_ledger
    .text.*_RINvNvMs2_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerpE7reserve21do_reserve_and_handleNtNtB*_5alloc6GlobalECs*_15shepherd_policy
    .text.*_RINvNvMs2_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerpE7reserve21do_reserve_and_handleNtNtB*_5alloc6GlobalECs*_16shepherd_project
    .text.*_RINvNvMs2_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerpE7reserve21do_reserve_and_handleNtNtB*_5alloc6GlobalECs*_3std.*
    .text.*_RINvNvNtCs*_3std2io19default_read_to_end16small_probe_readNtNtB*_2fs4FileEB*_
    .text.*_RINvNvXs8_NtCs*_10serde_json2deINtB*_9SeqAccesspENtNtCs*_10serde_core2de9SeqAccess17next_element_seed16has_next_elementNtNtB*_4read7StrReadECs*_14shepherd_tasks
    .text.*_RINvNvXs8_NtCs*_10serde_json2deINtB*_9SeqAccesspENtNtCs*_10serde_core2de9SeqAccess17next_element_seed16has_next_elementNtNtB*_4read7StrReadECs*_15shepherd_ledger
    .text.*_RINvNvXs8_NtCs*_10serde_json2deINtB*_9SeqAccesspENtNtCs*_10serde_core2de9SeqAccess17next_element_seed16has_next_elementNtNtB*_4read7StrReadECs*_15shepherd_policy
    .text.*_RINvNvXs8_NtCs*_10serde_json2deINtB*_9SeqAccesspENtNtCs*_10serde_core2de9SeqAccess17next_element_seed16has_next_elementNtNtB*_4read9SliceReadECs*_15shepherd_ledger
    .text.*_RINvNvXsa_NtCs*_10serde_json2deINtB*_9MapAccesspENtNtCs*_10serde_core2de9MapAccess13next_key_seed12has_next_keyNtNtB*_4read7StrReadECs*_14shepherd_hosts
    .text.*_RINvNvXsa_NtCs*_10serde_json2deINtB*_9MapAccesspENtNtCs*_10serde_core2de9MapAccess13next_key_seed12has_next_keyNtNtB*_4read7StrReadECs*_15shepherd_ledger
    .text.*_RINvNvXsa_NtCs*_10serde_json2deINtB*_9MapAccesspENtNtCs*_10serde_core2de9MapAccess13next_key_seed12has_next_keyNtNtB*_4read7StrReadECs*_15shepherd_policy
    .text.*_RINvNvXsa_NtCs*_10serde_json2deINtB*_9MapAccesspENtNtCs*_10serde_core2de9MapAccess13next_key_seed12has_next_keyNtNtB*_4read9SliceReadECs*_14shepherd_hosts
    .text.*_RINvNvXsa_NtCs*_10serde_json2deINtB*_9MapAccesspENtNtCs*_10serde_core2de9MapAccess13next_key_seed12has_next_keyNtNtB*_4read9SliceReadECs*_15shepherd_ledger
    .text.*_RINvNvXsa_NtCs*_10serde_json2deINtB*_9MapAccesspENtNtCs*_10serde_core2de9MapAccess13next_key_seed12has_next_keyNtNtB*_4read9SliceReadECs*_16shepherd_project
    .text.*_RINvXNtNtCs*_10serde_json5value3serNtB*_5ValueNtNtCs*_10serde_core3ser9Serialize9serializeNtB*_10SerializerECs*_14shepherd_hosts
    .text.*_RINvXNtNtCs*_10serde_json5value3serNtB*_5ValueNtNtCs*_10serde_core3ser9Serialize9serializeQINtNtB*_3ser10SerializerQNtNvXs_B*_B*_NtNtCs*_4core3fmt7Display3fmt15WriterFormatterEEB*_.*
    .text.*_RINvXNvNtCs*_15shepherd_ledger8dispatch1__NtB*_8DispatchNtNtCs*_10serde_core3ser9Serialize9serializeQINtNtCs*_10serde_json3ser10SerializerQINtNtCs*_5alloc3vec3VechEEEB*_
    .text.*_RINvXNvNtCs*_15shepherd_ledger8dispatchs4_1__NtB*_7ProcessNtNtCs*_10serde_core3ser9Serialize9serializeQINtNtCs*_10serde_json3ser10SerializerQINtNtCs*_5alloc3vec3VechEEEB*_
    .text.*_RINvXNvNtCs*_15shepherd_policy4role1__NtB*_4RoleNtNtCs*_10serde_core3ser9Serialize9serializeQINtNtCs*_10serde_json3ser10SerializerQINtNtCs*_5alloc3vec3VechEEECs*_15shepherd_ledger
    .text.*_RINvXNvNtCs*_15shepherd_policy4roles_1__NtB*_4RoleNtNtCs*_10serde_core2de11Deserialize11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXNvNtCs*_15shepherd_policy5scope1__NtB*_5ScopeNtNtCs*_10serde_core3ser9Serialize9serializeQINtNtCs*_10serde_json3ser10SerializerQINtNtCs*_5alloc3vec3VechEEECs*_15shepherd_ledger
    .text.*_RINvXNvNtCs*_15shepherd_policy5scopes_1__NtB*_5ScopeNtNtCs*_10serde_core2de11Deserialize11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXNvNtCs*_15shepherd_policy8identitys0_1__NtB*_7SessionNtNtCs*_10serde_core3ser9Serialize9serializeQINtNtCs*_10serde_json3ser10SerializerQINtNtCs*_5alloc3vec3VechEEECs*_15shepherd_ledger
    .text.*_RINvXNvNtCs*_15shepherd_policy8identitys1_1__NtB*_7SessionNtNtCs*_10serde_core2de11Deserialize11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXNvNtCs*_15shepherd_policy8task_ref1__NtB*_7TaskRefNtNtCs*_10serde_core3ser9Serialize9serializeQINtNtCs*_10serde_json3ser10SerializerQINtNtCs*_5alloc3vec3VechEEECs*_15shepherd_ledger
    .text.*_RINvXNvXNvNtCs*_15shepherd_ledger8dispatchs1_1__NtB*_5GrantNtNtCs*_10serde_core2de11Deserialize11deserializeNtB*_14___FieldVisitorNtB*_7Visitor9visit_strNtNtCs*_10serde_json5error5ErrorEB*_
    .text.*_RINvXNvXNvNtCs*_15shepherd_ledger8dispatchs3_1__NtB*_5StateNtNtCs*_10serde_core2de11Deserialize11deserializeNtB*_14___FieldVisitorNtB*_7Visitor9visit_strNtNtCs*_10serde_json5error5ErrorEB*_
    .text.*_RINvXNvXNvNtCs*_15shepherd_ledger8dispatchs_1__NtB*_8DispatchNtNtCs*_10serde_core2de11Deserialize11deserializeNtB*_14___FieldVisitorNtB*_7Visitor9visit_strNtNtCs*_10serde_json5error5ErrorEB*_
    .text.*_RINvXNvXNvNtCs*_15shepherd_policy4roles1_1__NtB*_4TierNtNtCs*_10serde_core2de11Deserialize11deserializeNtB*_14___FieldVisitorNtB*_7Visitor9visit_strNtNtCs*_10serde_json5error5ErrorEB*_
    .text.*_RINvXNvXNvNtCs*_15shepherd_policy4roles3_1__NtB*_10CapabilityNtNtCs*_10serde_core2de11Deserialize11deserializeNtB*_14___FieldVisitorNtB*_7Visitor9visit_strNtNtCs*_10serde_json5error5ErrorEB*_
    .text.*_RINvXNvXNvNtCs*_15shepherd_policy4roles5_1__NtB*_9ModelHintNtNtCs*_10serde_core2de11Deserialize11deserializeNtB*_14___FieldVisitorNtB*_7Visitor9visit_strNtNtCs*_10serde_json5error5ErrorEB*_
    .text.*_RINvXNvXNvNtCs*_15shepherd_policy4roles_1__NtB*_4RoleNtNtCs*_10serde_core2de11Deserialize11deserializeNtB*_14___FieldVisitorNtB*_7Visitor9visit_strNtNtCs*_10serde_json5error5ErrorEB*_
    .text.*_RINvXNvXNvNtCs*_15shepherd_policy4roles_1__NtB*_4RoleNtNtCs*_10serde_core2de11Deserialize11deserializeNtB*_14___FieldVisitorNtB*_7Visitor9visit_strNtNtCs*_10serde_json5error5ErrorECs*_15shepherd_ledger
    .text.*_RINvXs1H_NtNtCs*_10serde_core3ser5implsRNtNtCs*_15shepherd_ledger9decisions8DecisionNtB*_9Serialize9serializeQINtNtCs*_10serde_json3ser10SerializerQINtNtCs*_5alloc3vec3VechEEEB*_
    .text.*_RINvXs1_Cs*_3hexAhj10_NtB*_5ToHex10encode_hexNtNtCs*_5alloc6string6StringECs*_16shepherd_project
    .text.*_RINvXs1o_NtNtCs*_10serde_core3ser5implsINtNtCs*_5alloc3vec3VecNtNtB*_6string6StringENtB*_9Serialize9serializeQINtNtCs*_10serde_json3ser10SerializerQIB*_hEEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_ledger8dispatch7ProcessEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_ledger8dispatch7ProcessEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_policy4role4RoleEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_policy4role4RoleEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_policy5scope5ScopeEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_policy5scope5ScopeEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_policy8identity10DispatchIdEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_policy8task_ref7TaskRefEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_policy8task_ref7TaskRefEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_5alloc6string6StringEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_5alloc6string6StringEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_policy
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_5alloc6string6StringEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtCs*_5alloc3vec3VecNtNtB*_6string6StringEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtCs*_5alloc3vec3VecNtNtCs*_15shepherd_policy4role10CapabilityEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtCs*_5alloc3vec3VecNtNtCs*_15shepherd_policy9predicate4RuleEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_ledger5tasks5StageENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_ledger5tasks6HolderENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_ledger8dispatch5GrantENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_ledger8dispatch5GrantENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_ledger8dispatch5StateENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_ledger8dispatch5StateENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_policy4role4TierENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_policy4role9ModelHintENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_policy8identity7HarnessENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_policy8identity7HarnessENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_policy8identity7SessionENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDatabENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDatabENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_policy
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDatamENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDatamENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_policy
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDatamENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDatamENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_16shepherd_project
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDatayENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDatayENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDatayENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_16shepherd_project
    .text.*_RINvXs4_NtNtCs*_10serde_json5value3serNtB*_12SerializeMapNtNtCs*_10serde_core3ser12SerializeMap15serialize_valueNtB*_5ValueECs*_14shepherd_hosts
    .text.*_RINvXs6_NtCs*_10serde_json2deQINtB*_12DeserializerNtNtB*_4read7StrReadENtNtCs*_10serde_core2de12Deserializer15deserialize_anyNtNvXNtNtB*_5value2deNtB*_5ValueNtB*_11Deserialize11deserialize12ValueVisitorECs*_14shepherd_hosts
    .text.*_RINvXs6_NtCs*_10serde_json2deQINtB*_12DeserializerNtNtB*_4read7StrReadENtNtCs*_10serde_core2de12Deserializer15deserialize_i64NtNvXsS_NtB*_5implsxNtB*_11Deserialize11deserialize16PrimitiveVisitorECs*_15shepherd_ledger
    .text.*_RINvXs6_NtCs*_10serde_json2deQINtB*_12DeserializerNtNtB*_4read7StrReadENtNtCs*_10serde_core2de12Deserializer16deserialize_enumNtNvXNvNtCs*_15shepherd_policy4roles_1__NtB*_4RoleNtB*_11Deserialize11deserialize9___VisitorEB*_
    .text.*_RINvXs6_NtCs*_10serde_json2deQINtB*_12DeserializerNtNtB*_4read7StrReadENtNtCs*_10serde_core2de12Deserializer18deserialize_stringNtNtB*_5impls13StringVisitorECs*_15shepherd_ledger
    .text.*_RINvXs6_NtCs*_10serde_json2deQINtB*_12DeserializerNtNtB*_4read7StrReadENtNtCs*_10serde_core2de12Deserializer18deserialize_stringNtNtB*_5impls13StringVisitorECs*_15shepherd_policy
    .text.*_RINvXs6_NtCs*_10serde_json2deQINtB*_12DeserializerNtNtB*_4read9SliceReadENtNtCs*_10serde_core2de12Deserializer15deserialize_i64NtNvXsS_NtB*_5implsxNtB*_11Deserialize11deserialize16PrimitiveVisitorECs*_15shepherd_ledger
    .text.*_RINvXs6_NtCs*_10serde_json2deQINtB*_12DeserializerNtNtB*_4read9SliceReadENtNtCs*_10serde_core2de12Deserializer18deserialize_stringNtNtB*_5impls13StringVisitorECs*_15shepherd_ledger
    .text.*_RINvXs6_NtNtCs*_10serde_core2de5implsNtNtCs*_5alloc6string6StringNtB*_11Deserialize11deserializeINtNtCs*_10serde_json2de6MapKeyNtNtB*_4read7StrReadEECs*_14shepherd_hosts
    .text.*_RINvXs6_NtNtCs*_10serde_core2de5implsNtNtCs*_5alloc6string6StringNtB*_11Deserialize11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_14shepherd_hosts
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldINtNtCs*_4core6option6OptionNtNtB*_6string6StringEECs*_15shepherd_ledger
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldINtNtCs*_4core6option6OptionNtNtB*_6string6StringEECs*_16shepherd_project
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldINtNtCs*_4core6option6OptionNtNtCs*_15shepherd_ledger4time9TimestampEEB*_
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldINtNtCs*_4core6option6OptionNtNtCs*_15shepherd_policy4role4RoleEECs*_15shepherd_ledger
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldINtNtCs*_4core6option6OptionNtNtCs*_15shepherd_policy8identity10DispatchIdEECs*_15shepherd_ledger
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldINtNtCs*_4core6option6OptionNtNtCs*_15shepherd_policy8identity7SessionEECs*_15shepherd_ledger
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldINtNtCs*_4core6option6OptionNtNtCs*_15shepherd_policy8task_ref7TaskRefEECs*_15shepherd_ledger
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldNtNtCs*_15shepherd_ledger4time9TimestampEB*_
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldNtNtCs*_15shepherd_policy8identity5ActorECs*_15shepherd_ledger
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldNtNtCs*_3std4path7PathBufECs*_15shepherd_ledger
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldyECs*_15shepherd_ledger
    .text.*_RINvXs9_NtCs*_8indexmap3mapINtB*_8IndexMapNtNtCs*_5alloc6string6StringNtNtCs*_10serde_json5value5ValueEINtNtNtNtCs*_4core4iter6traits7collect12FromIteratorTB*_B*_EE9from_iterAB*_j1_ECs*_14shepherd_hosts
    .text.*_RINvXsd_NtCs*_5alloc6stringNtB*_6StringINtNtNtNtCs*_4core4iter6traits7collect6ExtendcE6extendINtNtB*_6option6OptioncEECs*_14shepherd_shell
    .text.*_RINvXsh_NtNtCs*_10serde_core2de5implsINtNtCs*_5alloc3vec3VecNtNtB*_6string6StringENtB*_11Deserialize11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXsr_NtNtCs*_10serde_core2de5implsNtNtCs*_3std4path7PathBufNtB*_11Deserialize11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read7StrReadEECs*_15shepherd_ledger
    .text.*_RINvXsr_NtNtCs*_10serde_core2de5implsNtNtCs*_3std4path7PathBufNtB*_11Deserialize11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvYINtNtCs*_10serde_json2de9MapAccessNtNtB*_4read7StrReadENtNtCs*_10serde_core2de9MapAccess10next_entryNtNtCs*_5alloc6string6StringNtNtB*_5value5ValueECs*_14shepherd_hosts
    .text.*_RINvYINtNtCs*_10serde_json2de9SeqAccessNtNtB*_4read7StrReadENtNtCs*_10serde_core2de9SeqAccess12next_elementyECs*_14shepherd_tasks
    .text.*_RINvYNtNtNtCs*_3std4hash6random11RandomStateNtNtCs*_4core4hash11BuildHasher8hash_oneRNtNtCs*_5alloc6string6StringECs*_14shepherd_hosts
    .text.*_RNCINvMNtCs*_13shepherd_hook3tieNtB*_4Hook5amendNCINvMNtB*_9lifecycleB*_7stop_ifNCNvB*_15abandon_pending0E0E0B*_
    .text.*_RNCINvMNtCs*_13shepherd_hook3tieNtB*_4Hook5amendNCINvMNtB*_9lifecycleB*_7stop_ifNvMNtCs*_15shepherd_ledger8dispatchNtB*_8Dispatch5holdsE0E0B*_
    .text.*_RNCINvMNtCs*_13shepherd_hook3tieNtB*_4Hook5amendNCNCNvB*_8take_job00E0B*_
    .text.*_RNCINvMNtCs*_13shepherd_hook3tieNtB*_4Hook5amendNCNvMNtB*_9lifecycleB*_8launched0E0B*_
    .text.*_RNCINvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger11find_holderNCINvMNtCs*_16shepherd_project6claimsNtNtB*_7project7Project9find_liveNCNvMNtCs*_13shepherd_hook6claimsNtB*_4Hook26require_no_stranger_claimss_0E0E0B*_
    .text.*_RNCINvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger11find_holderNCINvMNtCs*_16shepherd_project6claimsNtNtB*_7project7Project9find_liveNvMNtB*_8dispatchNtB*_8Dispatch10is_boundedE0E0Cs*_13shepherd_hook
    .text.*_RNCINvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger12sift_holdersINtNtCs*_5alloc3vec3VecNtNtB*_6string6StringENCNvB*_12holders_near0E0B*_
    .text.*_RNCINvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger12sift_holdersNtNtB*_8dispatch7ProcessQNCNvNtCs*_16shepherd_project6claims11ended_hosts0E0B*_
    .text.*_RNCINvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger17select_dispatchesTRNtNtCs*_5alloc6string6StringINtNtCs*_4core6option6OptionReEENCNvB*_10holders_in0E0B*_
    .text.*_RNCINvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger17select_dispatchesTRNtNtCs*_5alloc6string6StringINtNtCs*_4core6option6OptionReEENCNvB*_17dispatch_of_agent0E0B*_
    .text.*_RNCINvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger17select_dispatchesTRNtNtCs*_5alloc6string6StringINtNtCs*_4core6option6OptionReEENCNvB*_18awaited_dispatches0E0B*_
    .text.*_RNCINvMs0_NtNtCs*_3std4sync4onceNtB*_4Once15call_once_forceNCINvMNtB*_9once_lockINtB*_8OnceLockINtNtB*_14reentrant_lock13ReentrantLockINtNtCs*_4core4cell7RefCellINtNtNtNtB*_2io8buffered10linewriter10LineWriterNtNtB*_5stdio9StdoutRawEEEE10initializeNCINvB*_11get_or_initNCNvB*_6stdout0E0zE0E0B*_.*
    .text.*_RNCINvMs0_NtNtCs*_3std4sync4onceNtB*_4Once15call_once_forceNCINvMNtB*_9once_lockINtB*_8OnceLockINtNtB*_14reentrant_lock13ReentrantLockINtNtCs*_4core4cell7RefCellINtNtNtNtB*_2io8buffered10linewriter10LineWriterNtNtB*_5stdio9StdoutRawEEEE10initializeNCINvB*_11get_or_initNCNvB*_7cleanup0E0zE0E0B*_
    .text.*_RNCINvMs0_NtNtCs*_3std4sync4onceNtB*_4Once15call_once_forceNCINvMNtB*_9once_lockINtB*_8OnceLockINtNtNtB*_6poison5mutex5MutexINtNtNtNtB*_2io8buffered9bufreader9BufReaderNtNtB*_5stdio8StdinRawEEE10initializeNCINvB*_11get_or_initNCNvB*_5stdin0E0zE0E0B*_.*
    .text.*_RNCINvMs0_NtNtCs*_3std4sync4onceNtB*_4Once15call_once_forceNCNvMNtB*_9lazy_lockINtB*_8LazyLockNtNtCs*_15shepherd_policy4role5RolesE5force0E0B*_.*
    .text.*_RNCINvMs0_NtNtCs*_3std4sync4onceNtB*_4Once9call_onceNCNvNtB*_2rt7cleanup0E0B*_.*
    .text.*_RNCINvNtCs*_3std2rt10lang_startNtNtB*_7process8ExitCodeE0Cs*_8shepherd
    .text.*_RNCINvNvNtNtNtNtCs*_4core4iter6traits8iterator8Iterator3all5checkRSNtNtNtCs*_15shepherd_policy5scope4name5TokenNCNvXs0_B*_NtB*_4NameNtNtB*_8wildcard5Piece6covers0E0B*_
    .text.*_RNCINvNvNtNtNtNtCs*_4core4iter6traits8iterator8Iterator3any5checkRSNtNtNtCs*_15shepherd_policy5scope4name5TokenNCNCNvXs0_B*_NtB*_4NameNtNtB*_8wildcard5Piece5meets00E0B*_
    .text.*_RNCNCNvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger13save_dispatch00B*_
    .text.*_RNCNvMNtCs*_13shepherd_hook3tieNtB*_4Hook8take_job0B*_
    .text.*_RNCNvMNtCs*_13shepherd_hook4editNtB*_4Hook4edits1_0B*_
    .text.*_RNCNvMNtCs*_13shepherd_hook5grantNtB*_4Hook5grant0B*_
    .text.*_RNCNvMNtCs*_13shepherd_hook5shellNtB*_4Hook5shells_0B*_
    .text.*_RNCNvMNtCs*_13shepherd_hook8dispatchNtB*_4Hook5admit0B*_
    .text.*_RNCNvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger13save_dispatch0B*_
    .text.*_RNCNvMNtCs*_16shepherd_project6claimsNtNtB*_7project7Project12bury_orphans0B*_
    .text.*_RNCNvMNtCs*_16shepherd_project8boundaryNtB*_8Boundary5places0_0B*_
    .text.*_RNCNvMNtNtCs*_13shepherd_hook5shell3gitNtB*_4Hook18exempt_scratch_gits1_0B*_
    .text.*_RNCNvNtCs*_14shepherd_hosts6claude4tool0B*_
    .text.*_RNCNvNtCs*_14shepherd_shell8programs6launch0B*_
    .text.*_RNCNvNtCs*_16shepherd_project5seals6sealed0B*_
    .text.*_RNCNvNtNtCs*_4core3str7pattern13simd_containss0_0Cs*_14shepherd_shell
    .text.*_RNCNvNtNtNtCs*_3std3sys3env4unix6getenv0B*_.*
    .text.*_RNCNvXNtCs*_14shepherd_hosts6claudeNtB*_6ClaudeNtB*_7Adapter5event0B*_
    .text.*_RNvCs*_13shepherd_hook6locate
    .text.*_RNvCs*_13shepherd_hook7respond
    .text.*_RNvCs*_14shepherd_shell4read
    .text.*_RNvCs*_7___rustc12___rust_alloc
    .text.*_RNvCs*_8shepherd4main
    .text.*_RNvMCs*_13shepherd_hookNtB*_4Hook10try_decide
    .text.*_RNvMCs*_13shepherd_hookNtB*_4Hook6decide
    .text.*_RNvMNtCs*_10serde_json3rawNtB*_8RawValue13from_borrowed
    .text.*_RNvMNtCs*_13shepherd_hook3tieNtB*_4Hook6origin
    .text.*_RNvMNtCs*_13shepherd_hook3tieNtB*_4Hook8take_job
    .text.*_RNvMNtCs*_13shepherd_hook4callNtNtB*_5agent5Agent3did
    .text.*_RNvMNtCs*_13shepherd_hook4editNtB*_4Hook16require_writable
    .text.*_RNvMNtCs*_13shepherd_hook4editNtB*_4Hook8boundary
    .text.*_RNvMNtCs*_13shepherd_hook5briefNtB*_4Hook5brief
    .text.*_RNvMNtCs*_13shepherd_hook5grantNtB*_4Hook8delegate
    .text.*_RNvMNtCs*_13shepherd_hook5grantNtB*_4Hook8hand_out
    .text.*_RNvMNtCs*_13shepherd_hook5shellNtB*_4Hook10has_prefix
    .text.*_RNvMNtCs*_13shepherd_hook5shellNtB*_4Hook6routed
    .text.*_RNvMNtCs*_13shepherd_hook5shellNtB*_4Hook8start_in
    .text.*_RNvMNtCs*_13shepherd_hook6claimsNtB*_4Hook17require_unclaimed
    .text.*_RNvMNtCs*_13shepherd_hook6claimsNtB*_4Hook18require_still_free
    .text.*_RNvMNtCs*_13shepherd_hook6claimsNtB*_4Hook19require_no_task_but
    .text.*_RNvMNtCs*_13shepherd_hook6claimsNtB*_4Hook21require_no_rival_task
    .text.*_RNvMNtCs*_13shepherd_hook8dispatchNtB*_4Hook20require_may_dispatch
    .text.*_RNvMNtCs*_13shepherd_hook9lifecycleNtB*_4Hook11child_start
    .text.*_RNvMNtCs*_13shepherd_hook9lifecycleNtB*_4Hook15abandon_pending
    .text.*_RNvMNtCs*_13shepherd_hook9lifecycleNtB*_4Hook4note
    .text.*_RNvMNtCs*_13shepherd_hook9lifecycleNtB*_4Hook4stop
    .text.*_RNvMNtCs*_14shepherd_shell4walkNtB*_4Walk4list
    .text.*_RNvMNtCs*_14shepherd_shell4walkNtB*_4Walk5chain
    .text.*_RNvMNtCs*_14shepherd_shell4walkNtB*_4Walk5stage
    .text.*_RNvMNtCs*_14shepherd_shell4walkNtB*_4Walk8pipeline
    .text.*_RNvMNtCs*_14shepherd_shell6syntaxNtB*_4Word9push_bare
    .text.*_RNvMNtCs*_14shepherd_shell7optionsNtB*_7Options10take_flags
    .text.*_RNvMNtCs*_14shepherd_shell7optionsNtB*_7Options4push
    .text.*_RNvMNtCs*_14shepherd_shell7optionsNtB*_7Options5lacks
    .text.*_RNvMNtCs*_14shepherd_shell7optionsNtB*_7Options5parse
    .text.*_RNvMNtCs*_14shepherd_tasks4keelNtB*_8Manifest4read
    .text.*_RNvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger10holders_in
    .text.*_RNvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger12holders_near
    .text.*_RNvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger13save_dispatch
    .text.*_RNvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger17dispatch_of_agent
    .text.*_RNvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger18awaited_dispatches
    .text.*_RNvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger3row
    .text.*_RNvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger8dispatch
    .text.*_RNvMNtCs*_15shepherd_ledger4timeNtB*_9Timestamp3ago
    .text.*_RNvMNtCs*_15shepherd_ledger6recentNtB*_4Line6decode
    .text.*_RNvMNtCs*_15shepherd_ledger8dispatchNtB*_8Dispatch3new
    .text.*_RNvMNtCs*_15shepherd_ledger8dispatchNtB*_8Dispatch5actor
    .text.*_RNvMNtCs*_15shepherd_ledger9decisionsNtB*_8Decision10refused_by
    .text.*_RNvMNtCs*_15shepherd_ledger9decisionsNtB*_8Decision7because
    .text.*_RNvMNtCs*_15shepherd_policy3jobNtB*_3Job10from_lines
    .text.*_RNvMNtCs*_15shepherd_policy3jobNtB*_3Job11from_prompt
    .text.*_RNvMNtCs*_15shepherd_policy5factsNtB*_6Target12from_address
    .text.*_RNvMNtCs*_15shepherd_policy5labelNtB*_5Label4find
    .text.*_RNvMNtCs*_15shepherd_policy6engineNtB*_6Policy3ask.*
    .text.*_RNvMNtCs*_15shepherd_policy6engineNtB*_6Policy5shell
    .text.*_RNvMNtCs*_15shepherd_policy6engineNtB*_6Policy5write
    .text.*_RNvMNtCs*_15shepherd_policy6engineNtB*_6Policy7builtin
    .text.*_RNvMNtCs*_15shepherd_policy6engineNtB*_6Policy9predicate
    .text.*_RNvMNtCs*_15shepherd_policy9conditionNtB*_9Condition5holds
    .text.*_RNvMNtCs*_16shepherd_project5pathsNtB*_4Walk5along.*
    .text.*_RNvMNtCs*_16shepherd_project6claimsNtNtB*_7project7Project11rival_claim
    .text.*_RNvMNtCs*_16shepherd_project6claimsNtNtB*_7project7Project12bury_orphans
    .text.*_RNvMNtCs*_16shepherd_project6configNtB*_11GuardConfig11denies_tool
    .text.*_RNvMNtCs*_16shepherd_project7projectNtB*_7Project10work_trees
    .text.*_RNvMNtCs*_16shepherd_project7projectNtB*_7Project12config_files
    .text.*_RNvMNtCs*_16shepherd_project7projectNtB*_7Project14is_initialised
    .text.*_RNvMNtCs*_16shepherd_project7projectNtB*_7Project15existing_ledger
    .text.*_RNvMNtCs*_16shepherd_project7projectNtB*_7Project16ensure_state_dir
    .text.*_RNvMNtCs*_16shepherd_project7projectNtB*_7Project18initialised_around
    .text.*_RNvMNtCs*_16shepherd_project7projectNtB*_7Project2at
    .text.*_RNvMNtCs*_16shepherd_project7projectNtB*_7Project6config
    .text.*_RNvMNtCs*_16shepherd_project7projectNtB*_7Project6ledger
    .text.*_RNvMNtCs*_16shepherd_project7projectNtB*_7Project9main_root
    .text.*_RNvMNtCs*_16shepherd_project8boundaryNtB*_8Boundary3new
    .text.*_RNvMNtCs*_16shepherd_project8boundaryNtB*_8Boundary5check
    .text.*_RNvMNtCs*_16shepherd_project8boundaryNtB*_8Boundary5place
    .text.*_RNvMNtCs*_16shepherd_symbols8languageNtB*_8Language2of
    .text.*_RNvMNtCs*_5alloc6stringNtB*_6String15from_utf8_lossy
    .text.*_RNvMNtNtCs*_13shepherd_hook5shell3gitNtB*_4Hook9folder_of
    .text.*_RNvMNtNtCs*_14shepherd_shell4walk3runNtB*_4Walk3run
    .text.*_RNvMNtNtCs*_14shepherd_shell4walk3runNtB*_4Walk6record
    .text.*_RNvMNtNtCs*_14shepherd_shell4walk6expandNtB*_4Walk5value
    .text.*_RNvMNtNtCs*_14shepherd_shell4walk6expandNtB*_4Walk7effects
    .text.*_RNvMNtNtCs*_14shepherd_shell4walk8builtinsNtB*_4Walk13change_folder
    .text.*_RNvMNtNtCs*_14shepherd_shell4walk8builtinsNtB*_4Walk7builtin
    .text.*_RNvMNtNtCs*_14shepherd_shell6syntax10expansionsNtNtB*_6cursor6Parser20process_substitution
    .text.*_RNvMNtNtCs*_14shepherd_shell6syntax5wordsNtNtB*_6cursor6Parser4word
    .text.*_RNvMNtNtCs*_14shepherd_shell6syntax6cursorNtB*_6Parser11skip_blanks
    .text.*_RNvMNtNtCs*_14shepherd_shell6syntax6cursorNtB*_6Parser7keyword
    .text.*_RNvMNtNtCs*_14shepherd_shell6syntax6cursorNtB*_6Parser8next_raw
    .text.*_RNvMNtNtCs*_14shepherd_shell6syntax6cursorNtB*_6Parser9eat_whole
    .text.*_RNvMNtNtCs*_14shepherd_shell6syntax8commandsNtNtB*_6cursor6Parser4list
    .text.*_RNvMNtNtCs*_14shepherd_shell6syntax8commandsNtNtB*_6cursor6Parser5stage
    .text.*_RNvMNtNtCs*_14shepherd_shell6syntax8commandsNtNtB*_6cursor6Parser6script
    .text.*_RNvMNtNtCs*_14shepherd_shell6syntax8commandsNtNtB*_6cursor6Parser6simple
    .text.*_RNvMNtNtCs*_14shepherd_shell6syntax8commandsNtNtB*_6cursor6Parser8pipeline
    .text.*_RNvMNtNtCs*_14shepherd_shell6syntax9redirectsNtNtB*_6cursor6Parser8redirect
    .text.*_RNvMNtNtCs*_15shepherd_policy5scope4globNtB*_4Glob5meets
    .text.*_RNvMNtNtCs*_15shepherd_policy5scope4globNtB*_4Glob5parse
    .text.*_RNvMNtNtCs*_15shepherd_policy5scope4globNtB*_4Glob7matches
    .text.*_RNvMNtNtNtNtCs*_3std3sys3pal4unix4timeNtB*_8Timespec12sub_timespec.*
    .text.*_RNvMNtNtNtNtCs*_3std3sys3pal4unix4timeNtB*_8Timespec3now.*
    .text.*_RNvMs0_NtCs*_14shepherd_hosts7payloadNtB*_6Fields4call
    .text.*_RNvMs0_NtCs*_14shepherd_hosts7payloadNtB*_6Fields4text
    .text.*_RNvMs0_NtCs*_14shepherd_hosts7payloadNtB*_6Fields5parse
    .text.*_RNvMs0_NtCs*_14shepherd_hosts7payloadNtB*_6Fields6object
    .text.*_RNvMs0_NtCs*_14shepherd_hosts7payloadNtB*_6Fields8required
    .text.*_RNvMs0_NtCs*_15shepherd_ledger4runsNtNtB*_8database6Ledger9open_runs
    .text.*_RNvMs0_NtCs*_15shepherd_ledger6recentNtNtB*_8database6Ledger10generation
    .text.*_RNvMs0_NtCs*_15shepherd_ledger6recentNtNtB*_8database6Ledger11read_recent
    .text.*_RNvMs0_NtCs*_15shepherd_ledger6recentNtNtB*_8database6Ledger12write_recent
    .text.*_RNvMs0_NtCs*_15shepherd_ledger8databaseNtB*_6Ledger4open
    .text.*_RNvMs0_NtCs*_15shepherd_ledger8databaseNtB*_6Ledger7version
    .text.*_RNvMs0_NtCs*_15shepherd_policy9predicateNtB*_9Predicate4deny
    .text.*_RNvMs0_NtCs*_15shepherd_policy9predicateNtB*_9Predicate5judge
    .text.*_RNvMs0_NtCs*_16shepherd_project6ticketNtNtB*_7project7Project12issue_ticket
    .text.*_RNvMs0_NtNtNtNtCs*_3std3sys4sync4once5futexNtB*_4Once4call
    .text.*_RNvMs16_NtCs*_3std4pathNtB*_4Path10__ends_with
    .text.*_RNvMs16_NtCs*_3std4pathNtB*_4Path12__starts_with
    .text.*_RNvMs16_NtCs*_3std4pathNtB*_4Path13__strip_prefix
    .text.*_RNvMs16_NtCs*_3std4pathNtB*_4Path5__join
    .text.*_RNvMs16_NtCs*_3std4pathNtB*_4Path6is_dir
    .text.*_RNvMs16_NtCs*_3std4pathNtB*_4Path7is_file
    .text.*_RNvMs1_Cs*_8rusqliteNtB*_10Connection13execute_batch
    .text.*_RNvMs1_Cs*_8rusqliteNtB*_10Connection18prepare_with_flags
    .text.*_RNvMs1_Cs*_8rusqliteNtB*_10Connection18prepare_with_flags.*
    .text.*_RNvMs1_NtCs*_15shepherd_policy4roleNtB*_5Roles3new
    .text.*_RNvMs1_NtCs*_8indexmap3mapINtB*_8IndexMapNtNtCs*_5alloc6string6StringNtNtCs*_10serde_json5value5ValueE24with_capacity_and_hasherB*_.*
    .text.*_RNvMs1_NtCs*_8rusqlite9statementNtB*_9Statement9value_ref
    .text.*_RNvMs2_NtCs*_3std9backtraceNtB*_9Backtrace7capture
    .text.*_RNvMs2_NtCs*_8indexmap3mapINtB*_8IndexMapNtNtCs*_5alloc6string6StringNtNtCs*_10serde_json5value5ValueE11insert_fullCs*_14shepherd_hosts
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read7StrReadE12ignore_valueCs*_14shepherd_hosts
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read7StrReadE12parse_numberCs*_14shepherd_tasks
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read7StrReadE12parse_numberCs*_15shepherd_ledger
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read7StrReadE12parse_numberCs*_15shepherd_policy
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read7StrReadE13parse_integerCs*_14shepherd_tasks
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read7StrReadE13parse_integerCs*_15shepherd_ledger
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read7StrReadE13parse_integerCs*_15shepherd_policy
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read7StrReadE7end_mapCs*_14shepherd_hosts
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read7StrReadE7end_mapCs*_15shepherd_ledger
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read7StrReadE7end_mapCs*_15shepherd_policy
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read7StrReadE7end_seqCs*_14shepherd_tasks
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read7StrReadE7end_seqCs*_15shepherd_ledger
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read7StrReadE7end_seqCs*_15shepherd_policy
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE12ignore_valueCs*_14shepherd_hosts
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE12parse_numberCs*_13shepherd_hook
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE12parse_numberCs*_16shepherd_project
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE13parse_integerCs*_13shepherd_hook
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE13parse_integerCs*_15shepherd_ledger
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE13parse_integerCs*_16shepherd_project
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE7end_mapCs*_14shepherd_hosts
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE7end_mapCs*_15shepherd_ledger
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE7end_mapCs*_16shepherd_project
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE7end_seqCs*_15shepherd_ledger
    .text.*_RNvMs3_NtCs*_10serde_json4readNtB*_9SliceRead14skip_to_escape
    .text.*_RNvMs3_NtCs*_10serde_json4readNtB*_9SliceRead19skip_to_escape_slow
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecINtNtB*_3vec3VechEE8grow_oneCs*_3std
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtCs*_14shepherd_shell3arg3ArgE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtCs*_14shepherd_shell6syntax4WordE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtCs*_14shepherd_shell6syntax5PieceE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtCs*_14shepherd_shell6syntax5StageE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtCs*_14shepherd_shell6syntax8RedirectE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtCs*_14shepherd_shell7options4FlagE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtCs*_14shepherd_shell7reading7CommandE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtCs*_14shepherd_tasks4keel6SourceE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtCs*_15shepherd_policy8commands4RankE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtCs*_15shepherd_policy9predicate4RuleE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtNtCs*_15shepherd_policy5scope4glob4GlobE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtNtCs*_15shepherd_policy5scope4name5TokenE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecRNtNtCs*_15shepherd_policy9predicate4RuleE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecReE8grow_oneCs*_14shepherd_shell
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecTNtNtB*_6string6StringbEE8grow_oneCs*_13shepherd_hook
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecTNtNtCs*_15shepherd_ledger8dispatch7ProcessbEE8grow_oneCs*_16shepherd_project
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVechE8grow_oneB*_
    .text.*_RNvMs3_NtNtCs*_4core3ffi5c_strNtB*_4CStr19from_bytes_with_nul
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growB*_.*
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growCs*_10serde_json
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growCs*_13shepherd_hook
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growCs*_14shepherd_hosts
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growCs*_14shepherd_shell
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growCs*_14shepherd_tasks
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growCs*_15shepherd_ledger
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growCs*_15shepherd_policy
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growCs*_16shepherd_project
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growCs*_3std.*
    .text.*_RNvMs5_NtNtCs*_3std2io5errorNtB*_5Error4kind
    .text.*_RNvMs6_NtCs*_5alloc2rcINtB*_2RcINtNtNtCs*_4core4cell4once8OnceCellNtNtCs*_15shepherd_ledger8database6LedgerEE9drop_slowCs*_16shepherd_project
    .text.*_RNvMs8_NtCs*_3std4pathNtB*_10Components25parse_next_component_back
    .text.*_RNvMs8_NtCs*_3std4pathNtB*_10Components7as_path
    .text.*_RNvMsD_NtCs*_4core3numy16from_ascii_radix
    .text.*_RNvMsF_NtCs*_5alloc3vecINtB*_3VecNtNtCs*_14shepherd_shell7reading7CommandE8push_mutB*_
    .text.*_RNvMs_NtCs*_13shepherd_hook4callNtB*_4Hook4rule
    .text.*_RNvMs_NtCs*_13shepherd_hook5agentNtB*_4Hook10main_agent
    .text.*_RNvMs_NtCs*_13shepherd_hook5agentNtB*_4Hook12disinherited
    .text.*_RNvMs_NtCs*_13shepherd_hook5agentNtB*_4Hook5agent
    .text.*_RNvMs_NtCs*_13shepherd_hook5agentNtB*_4Hook7lineage
    .text.*_RNvMs_NtCs*_13shepherd_hook5agentNtB*_4Hook8agent_of
    .text.*_RNvMs_NtCs*_13shepherd_hook5agentNtB*_4Hook9parent_of
    .text.*_RNvMs_NtCs*_15shepherd_ledger9decisionsNtNtB*_8database6Ledger3log
    .text.*_RNvMs_NtCs*_15shepherd_policy5scopeNtB*_5Scope11single_path
    .text.*_RNvMs_NtCs*_15shepherd_policy5scopeNtB*_5Scope13overlap_given
    .text.*_RNvMs_NtCs*_15shepherd_policy5scopeNtB*_5Scope8contains
    .text.*_RNvMs_NtCs*_15shepherd_policy5scopeNtB*_5Scope8encloses
    .text.*_RNvMs_NtCs*_15shepherd_policy5scopeNtB*_5Scope8may_meet
    .text.*_RNvMs_NtCs*_15shepherd_policy7verdictNtB*_7Refusal11explanation
    .text.*_RNvMs_NtCs*_8indexmap5innerINtB*_4CoreNtNtCs*_5alloc6string6StringNtNtCs*_10serde_json5value5ValueE7reserveCs*_14shepherd_hosts
    .text.*_RNvMs_NtCs*_8rusqlite16inner_connectionNtB*_15InnerConnection15open_with_flags
    .text.*_RNvMs_NtCs*_8rusqlite16inner_connectionNtB*_15InnerConnection5close
    .text.*_RNvMs_NtNtCs*_5alloc3ffi5c_strNtB*_7CString19__from_vec_unchecked
    .text.*_RNvMs_NtNtCs*_8foldhash4seed6globalNtB*_10GlobalSeed9init_slow
    .text.*_RNvMsa_NtCs*_4core3fmtNtB*_9Formatter12pad_integral
    .text.*_RNvMsa_NtCs*_4core3fmtNtB*_9Formatter3pad
    .text.*_RNvMsf_NtNtCs*_4core3str4iterINtB*_13SplitInternalNtB*_12IsWhitespaceE9next_backCs*_15shepherd_policy
    .text.*_RNvMsf_NtNtCs*_4core3str4iterINtB*_13SplitInternalcE4nextCs*_16shepherd_project
    .text.*_RNvMsf_NtNtCs*_4core3str4iterINtB*_13SplitInternalcE9next_backCs*_15shepherd_ledger
    .text.*_RNvMsi_NtNtNtCs*_3std3sys2fs4unixNtB*_4File6open_c.*
    .text.*_RNvMsi_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8BTreeMapINtNtB*_6borrow3CoweERNtNtCs*_10serde_json3raw8RawValueE6insertCs*_14shepherd_hosts
    .text.*_RNvMsi_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8BTreeMapNtNtCs*_15shepherd_policy4role4RoleNtB*_8RoleSpecE6insertB*_
    .text.*_RNvMsi_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8BTreeMapNtNtCs*_15shepherd_policy8identity10DispatchIdNtNtCs*_15shepherd_ledger6recent4LineE6insertB*_
    .text.*_RNvMsl_NtCs*_3std2fsNtB*_11OpenOptions5__open
    .text.*_RNvMsn_NtCs*_5alloc4syncINtB*_3ArcINtNtNtNtCs*_3std4sync6poison5mutex5MutexONtNtCs*_14libsqlite3_sys8bindings7sqlite3EE9drop_slowCs*_8rusqlite
    .text.*_RNvMsu_NtNtCs*_4core3str7patternNtB*_11StrSearcher3new
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterINtNtB*_6borrow3CoweERNtNtCs*_10serde_json3raw8RawValueE10dying_nextCs*_14shepherd_hosts
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterNtNtB*_6string6StringNtNtB*_7set_val9SetValZSTE10dying_nextCs*_14shepherd_shell
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterNtNtCs*_15shepherd_policy4role4RoleNtB*_8RoleSpecE10dying_nextB*_
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterNtNtCs*_15shepherd_policy8identity10DispatchIdNtNtCs*_15shepherd_ledger6recent4LineE10dying_nextB*_
    .text.*_RNvNtCs*_13shepherd_hook6claims6within
    .text.*_RNvNtCs*_13shepherd_runs5admit7readmit
    .text.*_RNvNtCs*_13shepherd_runs7binding7binding
    .text.*_RNvNtCs*_13shepherd_runs7binding7context
    .text.*_RNvNtCs*_14shepherd_hosts5reply9rewritten
    .text.*_RNvNtCs*_14shepherd_hosts6claude4tool
    .text.*_RNvNtCs*_14shepherd_hosts7payload10kept_input
    .text.*_RNvNtCs*_14shepherd_hosts7payload17with_usable_paths
    .text.*_RNvNtCs*_14shepherd_shell8programs6launch
    .text.*_RNvNtCs*_14shepherd_tasks5guard12guards_among
    .text.*_RNvNtCs*_14shepherd_tasks5guard13witness_holds
    .text.*_RNvNtCs*_14shepherd_tasks5guard16invalid_manifest
    .text.*_RNvNtCs*_14shepherd_tasks6change9read_text.*
    .text.*_RNvNtCs*_14shepherd_tasks7session15session_context
    .text.*_RNvNtCs*_14shepherd_tasks8standing10rival_task
    .text.*_RNvNtCs*_14shepherd_tasks8standing6claims
    .text.*_RNvNtCs*_14shepherd_tasks8standing7binding
    .text.*_RNvNtCs*_15shepherd_ledger10dispatches6decode
    .text.*_RNvNtCs*_15shepherd_policy3job6bullet
    .text.*_RNvNtCs*_15shepherd_policy3job8labelled
    .text.*_RNvNtCs*_16shepherd_confine6prefix10program_in
    .text.*_RNvNtCs*_16shepherd_content6models7resolve
    .text.*_RNvNtCs*_16shepherd_project11typed_scope8scope_in
    .text.*_RNvNtCs*_16shepherd_project5paths7resolve
    .text.*_RNvNtCs*_16shepherd_project5paths9host_home
    .text.*_RNvNtCs*_16shepherd_project7process10is_running
    .text.*_RNvNtCs*_16shepherd_project7process12host_process
    .text.*_RNvNtCs*_16shepherd_project7process4stat.*
    .text.*_RNvNtCs*_17shepherd_contract5flags11change_flag
    .text.*_RNvNtCs*_3std2fs24buffer_capacity_required.*
    .text.*_RNvNtCs*_3std2rt19lang_start_internal
    .text.*_RNvNtCs*_3std3env11current_exe
    .text.*_RNvNtCs*_3std3env4__var
    .text.*_RNvNtCs*_3std3env7__var_os
    .text.*_RNvNtCs*_3std3env7args_os
    .text.*_RNvNtCs*_3std3env8home_dir
    .text.*_RNvNtCs*_4core3fmt5write
    .text.*_RNvNtNtCs*_13shepherd_dups4gate5judge5judge
    .text.*_RNvNtNtCs*_13shepherd_hook5shell3own13shepherd_args
    .text.*_RNvNtNtCs*_14shepherd_shell3git5forms7dry_run
    .text.*_RNvNtNtCs*_14shepherd_shell3git5verbs4form
    .text.*_RNvNtNtCs*_14shepherd_shell3git5verbs4view
    .text.*_RNvNtNtCs*_14shepherd_shell3git7changes6commit
    .text.*_RNvNtNtCs*_14shepherd_shell4walk3run13assigned_name
    .text.*_RNvNtNtCs*_14shepherd_shell8programs7readers10only_reads
    .text.*_RNvNtNtCs*_15shepherd_policy3job7entries10split_list
    .text.*_RNvNtNtCs*_15shepherd_policy3job7entries12is_path_like
    .text.*_RNvNtNtCs*_15shepherd_policy3job7entries8has_path
    .text.*_RNvNtNtCs*_3std3sys2fs16symlink_metadata
    .text.*_RNvNtNtCs*_3std3sys2fs8metadata
    .text.*_RNvNtNtCs*_3std3sys2fs8read_dir
    .text.*_RNvNtNtCs*_4core3str8converts9from_utf8
    .text.*_RNvNtNtCs*_4core5slice6memchr7memrchr
    .text.*_RNvNtNtCs*_8shepherd8commands4hook3run
    .text.*_RNvNtNtCs*_8shepherd8commands5input10read_stdin
    .text.*_RNvNtNtCs*_9getrandom8backends27linux_android_with_fallback17use_file_fallback
    .text.*_RNvNtNtCs*_9getrandom8backends27linux_android_with_fallback4init
    .text.*_RNvNtNtCs*_9getrandom8backends8use_file12open_or_wait
    .text.*_RNvNtNtNtCs*_3std3sys2fs4unix8readlink.*
    .text.*_RNvNtNtNtCs*_3std3sys2fs4unix9try_statx.*
    .text.*_RNvNtNtNtCs*_3std3sys6random5linux19hashmap_random_keys
    .text.*_RNvNtNtNtCs*_3std3sys6random5linux9getrandom.*
    .text.*_RNvNtNtNtNtNtCs*_3std3sys3pal4unix14stack_overflow11thread_info16set_current_info
    .text.*_RNvNtNtNtNtNtCs*_3std3sys3pal4unix14stack_overflow3imp12drop_handler
    .text.*_RNvNtNtNtNtNtCs*_3std3sys3pal4unix14stack_overflow3imp12make_handler
    .text.*_RNvNvMsa_NtCs*_4core3fmtNtB*_9Formatter12pad_integral12write_prefix
    .text.*_RNvNvNtCs*_3std2fs4read5inner
    .text.*_RNvNvNtCs*_3std2fs5write5inner
    .text.*_RNvNvNtCs*_5alloc3fmt6format12format_inner
    .text.*_RNvNvNtNtNtNtCs*_3std3sys4args4unix3imp15ARGV_INIT_ARRAY12init_wrapper
    .text.*_RNvXNtCs*_14shepherd_hosts6claudeNtB*_6ClaudeNtB*_7Adapter5event
    .text.*_RNvXNtCs*_14shepherd_hosts6claudeNtB*_6ClaudeNtB*_7Adapter5reply
    .text.*_RNvXNtCs*_15shepherd_policy8task_refNtB*_7TaskRefNtNtNtCs*_4core3str6traits7FromStr8from_str
    .text.*_RNvXNtCs*_8indexmap5innerINtB*_4CoreNtNtCs*_5alloc6string6StringNtNtCs*_10serde_json5value5ValueENtNtCs*_4core5clone5Clone10clone_fromCs*_14shepherd_hosts
    .text.*_RNvXNtNtCs*_4core4iter8adaptersINtB*_12GenericShuntINtNtB*_10filter_map9FilterMapNtNtCs*_3std4path10ComponentsNCINvMNtCs*_15shepherd_policy4pathNtB*_8RepoPath3newRNtB*_4PathE0EINtNtB*_6result6ResultNtNtB*_7convert10InfallibleNtB*_9PathErrorEENtNtNtB*_6traits8iterator8Iterator4nextCs*_13shepherd_hook
    .text.*_RNvXNtNtCs*_4core4iter8adaptersINtB*_12GenericShuntINtNtB*_10filter_map9FilterMapNtNtCs*_3std4path10ComponentsNCINvMNtCs*_15shepherd_policy4pathNtB*_8RepoPath3newRNtB*_4PathE0EINtNtB*_6result6ResultNtNtB*_7convert10InfallibleNtB*_9PathErrorEENtNtNtB*_6traits8iterator8Iterator4nextCs*_16shepherd_project
    .text.*_RNvXNtNtCs*_4core4iter8adaptersINtB*_12GenericShuntINtNtB*_3map3MapINtNtB*_9enumerate9EnumerateINtNtNtCs*_5alloc3vec9into_iter8IntoIterReEENCNvNtNtCs*_15shepherd_policy3job7entries7entriess2_0EINtNtB*_6result6ResultNtNtB*_7convert10InfallibleNtB*_8JobErrorEENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXNtNtCs*_4core4iter8adaptersINtB*_12GenericShuntINtNtB*_3map3MapINtNtNtB*_3str4iter5SplitReENCNvXs0_NtCs*_15shepherd_policy9conditionNtB*_9ConditionINtNtB*_7convert7TryFromNtNtCs*_5alloc6string6StringE8try_from0EINtNtB*_6result6ResultNtB*_10InfallibleB*_EENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXNtNtCs*_4core4iter8adaptersINtB*_12GenericShuntINtNtB*_3map3MapINtNtNtB*_3str4iter5SplitReENCNvXs0_NtCs*_15shepherd_policy9conditionNtB*_9ConditionINtNtB*_7convert7TryFromNtNtCs*_5alloc6string6StringE8try_froms_0EINtNtB*_6result6ResultNtB*_10InfallibleB*_EENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXNtNtCs*_4core4iter8adaptersINtB*_12GenericShuntINtNtB*_3map3MapINtNtNtB*_5slice4iter4IterNtNtCs*_15shepherd_policy4role4RoleENCNvMs1_B*_NtB*_5Roles3new0EINtNtB*_6result6ResultNtNtB*_7convert10InfallibleNtNtCs*_5alloc6string6StringEENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXNtNtCs*_4core4iter8adaptersINtB*_12GenericShuntINtNtB*_3map3MapINtNtNtB*_5slice4iter4IterReENCINvNtCs*_15shepherd_policy9condition4eachNtNtB*_4role4TierNCNvMs_B*_NtB*_4Term5parses_0E0EINtNtB*_6option6OptionNtNtB*_7convert10InfallibleEENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXNtNtCs*_4core4iter8adaptersINtB*_12GenericShuntINtNtB*_6filter6FilterINtNtB*_10filter_map9FilterMapINtNtNtCs*_5alloc3vec9into_iter8IntoIterNtNtCs*_15shepherd_policy8identity10DispatchIdENCNCINvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger12sift_holdersINtB*_3VecNtNtB*_6string6StringENCNvB*_12holders_near0E0s2_0ENCB*_s3_0EINtNtB*_6result6ResultNtNtB*_7convert10InfallibleNtB*_5ErrorEENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXNtNtCs*_4core4iter8adaptersINtB*_12GenericShuntINtNtB*_6filter6FilterINtNtB*_10filter_map9FilterMapINtNtNtCs*_5alloc3vec9into_iter8IntoIterNtNtCs*_15shepherd_policy8identity10DispatchIdENCNCINvMNtCs*_15shepherd_ledger10dispatchesNtNtB*_8database6Ledger12sift_holdersNtNtB*_8dispatch7ProcessQNCNvNtCs*_16shepherd_project6claims11ended_hosts0E0s2_0ENCB*_s3_0EINtNtB*_6result6ResultNtNtB*_7convert10InfallibleNtB*_5ErrorEENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXNtNtCs*_4core4iter8adaptersINtB*_12GenericShuntINtNtCs*_8rusqlite3row10MappedRowsNCINvMs0_NtCs*_15shepherd_ledger5tasksNtNtB*_8database6Ledger15select_attemptsANtNtCs*_5alloc6string6Stringj1_E0EINtNtB*_6result6ResultNtNtB*_7convert10InfallibleNtNtB*_5error5ErrorEENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXNtNtCs*_4core4iter8adaptersINtB*_12GenericShuntINtNtCs*_8rusqlite3row10MappedRowsNCNvMs0_NtCs*_15shepherd_ledger4runsNtNtB*_8database6Ledger9open_runs0EINtNtB*_6result6ResultNtNtB*_7convert10InfallibleNtNtB*_5error5ErrorEENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXNtNtCs*_4core4iter8adaptersINtB*_12GenericShuntINtNtCs*_8rusqlite3row10MappedRowsNvNtCs*_15shepherd_ledger10dispatches6decodeEINtNtB*_6result6ResultNtNtB*_7convert10InfallibleNtNtB*_5error5ErrorEENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXNtNtCs*_5alloc3vec21spec_from_iter_nestedINtB*_3VecNtNtNtCs*_15shepherd_policy5scope4name4NameEINtB*_18SpecFromIterNestedB*_INtNtNtNtCs*_4core4iter8adapters3map3MapINtNtB*_6filter6FilterINtNtNtB*_3str4iter5SplitcENCNvMNtB*_4pathNtB*_8RepoPath8segments0ENvMB*_B*_7literalEE9from_iterB*_
    .text.*_RNvXNtNtCs*_5alloc3vec21spec_from_iter_nestedINtB*_3VecNtNtNtCs*_15shepherd_policy5scope4name5TokenEINtB*_18SpecFromIterNestedB*_INtNtNtNtCs*_4core4iter8adapters3map3MapNtNtNtB*_3str4iter5CharsNcNtB*_4Char0EE9from_iterB*_
    .text.*_RNvXNvNtCs*_3std2io17default_write_fmtINtB*_7AdapterNtNtB*_5stdio10StdoutLockENtNtCs*_4core3fmt5Write9write_strB*_
    .text.*_RNvXs0_NtCs*_15shepherd_ledger8dispatchNtB*_8DispatchNtNtCs*_4core5clone5Clone5clone
    .text.*_RNvXs0_NtCs*_15shepherd_policy5scopeNtB*_5ScopeNtNtCs*_4core3fmt7Display3fmt
    .text.*_RNvXs0_NtCs*_15shepherd_policy7verdictNtB*_7RefusalNtNtCs*_4core3fmt7Display3fmt
    .text.*_RNvXs0_NtCs*_15shepherd_policy8task_refNtB*_7TaskRefINtNtCs*_4core7convert7TryFromNtNtCs*_5alloc6string6StringE8try_from
    .text.*_RNvXs0_NtCs*_15shepherd_policy9conditionNtB*_9ConditionINtNtCs*_4core7convert7TryFromNtNtCs*_5alloc6string6StringE8try_from
    .text.*_RNvXs0_NtNtCs*_4core3str7patternNtB*_12CharSearcherNtB*_15ReverseSearcher15next_match_back.*
    .text.*_RNvXs0_NtNtNtCs*_4core4iter8adapters10filter_mapINtB*_9FilterMapINtNtNtB*_5slice4iter4IterNtNtCs*_14shepherd_shell7reading7CommandENCNvMNtCs*_13shepherd_hook5shellNtB*_4Hook5shell0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs0_NtNtNtCs*_4core4iter8adapters10filter_mapINtB*_9FilterMapINtNtNtNtCs*_5alloc11collections5btree3map4IterNtNtB*_6string6StringNtNtNtCs*_13shepherd_dups4gate5judge7RewriteENCNvB*_5judge0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs0_NtNtNtCs*_4core4iter8adapters3mapINtB*_3MapINtNtB*_6filter6FilterINtNtNtB*_3str4iter5SplitcENCNvMs_NtNtCs*_15shepherd_policy5scope4globNtB*_11Alternative5parse0ENvMNtB*_4nameNtB*_4Name5parseENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs1Y_NtCs*_3std4pathNtB*_9ComponentNtNtCs*_4core3cmp9PartialEq2eq
    .text.*_RNvXs1Y_NtCs*_3std4pathNtB*_9ComponentNtNtCs*_4core3cmp9PartialEq2eq.*
    .text.*_RNvXs1_NtCs*_10serde_json3serQINtB*_10SerializerQNtNvXs_NtB*_5valueNtB*_5ValueNtNtCs*_4core3fmt7Display3fmt15WriterFormatterENtNtCs*_10serde_core3ser10Serializer13serialize_strB*_
    .text.*_RNvXs1_NtCs*_15shepherd_policy5scopeNtB*_5ScopeINtNtCs*_4core7convert7TryFromNtB*_6StoredE8try_from
    .text.*_RNvXs1_NtCs*_15shepherd_policy8task_refNtNtCs*_5alloc6string6StringINtNtCs*_4core7convert4FromNtB*_7TaskRefE4from
    .text.*_RNvXs1b_NtCs*_3std4pathNtB*_7DisplayNtNtCs*_4core3fmt7Display3fmt
    .text.*_RNvXs1i_NtCs*_4core3fmtRNtNtCs*_15shepherd_policy5scope5ScopeNtB*_7Display3fmtCs*_13shepherd_hook
    .text.*_RNvXs1i_NtCs*_4core3fmtRNtNtCs*_15shepherd_policy8task_ref7TaskRefNtB*_7Display3fmtCs*_14shepherd_tasks.*
    .text.*_RNvXs1i_NtCs*_4core3fmtRNtNtCs*_5alloc6string6StringNtB*_7Display3fmtCs*_14shepherd_hosts
    .text.*_RNvXs1i_NtCs*_4core3fmtRNtNtCs*_5alloc6string6StringNtB*_7Display3fmtCs*_14shepherd_tasks
    .text.*_RNvXs1i_NtCs*_4core3fmtRNtNtCs*_5alloc6string6StringNtB*_7Display3fmtCs*_15shepherd_policy.*
    .text.*_RNvXs1i_NtCs*_4core3fmtReNtB*_7Display3fmtCs*_14shepherd_hosts
    .text.*_RNvXs1i_NtCs*_4core3fmtReNtB*_7Display3fmtCs*_15shepherd_ledger
    .text.*_RNvXs1i_NtCs*_4core3fmtReNtB*_7Display3fmtCs*_15shepherd_policy.*
    .text.*_RNvXs1i_NtCs*_4core3fmtReNtB*_7Display3fmtCs*_16shepherd_confine.*
    .text.*_RNvXs1i_NtCs*_4core3fmtReNtB*_7Display3fmtCs*_16shepherd_project
    .text.*_RNvXs1i_NtCs*_4core3fmtReNtB*_7Display3fmtCs*_17shepherd_contract.*
    .text.*_RNvXs2_NtCs*_15shepherd_ledger8dispatchNtB*_8DispatchNtNtCs*_4core3cmp9PartialEq2eq
    .text.*_RNvXs2_NtCs*_15shepherd_policy5scopeNtB*_6StoredINtNtCs*_4core7convert4FromNtB*_5ScopeE4from
    .text.*_RNvXs2_NtNtCs*_4core3str5lossyNtB*_10Utf8ChunksNtNtNtNtB*_4iter6traits8iterator8Iterator4next
    .text.*_RNvXs2_NtNtCs*_4core5slice3cmpNtNtNtCs*_15shepherd_policy5scope4glob4GlobINtB*_14SlicePartialEqB*_E17equal_same_lengthCs*_13shepherd_hook
    .text.*_RNvXs2i_NtCs*_3std4pathNtB*_7PathBufINtNtCs*_4core3cmp9PartialEqNtB*_4PathE2eq
    .text.*_RNvXs3_NtCs*_4core4bstrNtB*_7ByteStrNtNtB*_3fmt7Display3fmt
    .text.*_RNvXs3_NtNtCs*_4core4hash3sipINtB*_6HasherNtB*_11Sip13RoundsENtB*_6Hasher5writeCs*_14shepherd_hosts
    .text.*_RNvXs3_NtNtNtCs*_3std2io8buffered9bufreaderINtB*_9BufReaderNtNtB*_5stdio8StdinRawENtB*_4Read8read_bufB*_.*
    .text.*_RNvXs4_NtCs*_5alloc6stringNtB*_6StringNtNtCs*_4core5clone5Clone5clone
    .text.*_RNvXs4_NtCs*_8rusqlite3rowNtB*_4RowsNtCs*_27fallible_streaming_iterator25FallibleStreamingIterator7advance
    .text.*_RNvXs5_NtCs*_10serde_json4readNtB*_9SliceReadNtB*_4Read10ignore_str
    .text.*_RNvXs5_NtCs*_10serde_json4readNtB*_9SliceReadNtB*_4Read9parse_str
    .text.*_RNvXs5_NtCs*_15shepherd_ledger8dispatchNtB*_5GrantNtNtCs*_4core5clone5Clone5clone
    .text.*_RNvXs6_NtCs*_10serde_json5valueNtB*_5ValueNtNtCs*_4core3cmp9PartialEq2eq
    .text.*_RNvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct3endCs*_15shepherd_ledger
    .text.*_RNvXs7_NtCs*_3std2fsRNtB*_4FileNtNtB*_2io4Read14read_to_string
    .text.*_RNvXs8_NtCs*_10serde_json4readNtB*_7StrReadNtB*_4Read9parse_str
    .text.*_RNvXs8_NtCs*_15shepherd_ledger8dispatchNtB*_5GrantNtNtCs*_4core3cmp9PartialEq2eq
    .text.*_RNvXs8_NtCs*_4core3fmtNtB*_9ArgumentsNtB*_7Display3fmt
    .text.*_RNvXs8_NtNtNtCs*_4core3fmt3num3impmNtB*_7Display3fmt
    .text.*_RNvXs9_NtCs*_15shepherd_policy5factsNtB*_4FlagINtNtCs*_4core7convert7TryFromReE8try_from
    .text.*_RNvXsJ_NtCs*_8rusqlite6paramsARej1_NtB*_6Params9___bind_inCs*_13shepherd_hook
    .text.*_RNvXsW_NtCs*_3std4pathNtB*_7PathBufNtNtCs*_4core3cmp9PartialEq2eq
    .text.*_RNvXsZ_NtCs*_5alloc6stringNtB*_6StringNtNtCs*_4core3fmt5Write10write_char
    .text.*_RNvXsZ_NtCs*_5alloc6stringNtB*_6StringNtNtCs*_4core3fmt5Write9write_str
    .text.*_RNvXsZ_NtCs*_5alloc6stringNtB*_6StringNtNtCs*_4core3fmt5Write9write_str.*
    .text.*_RNvXs_NtCs*_10serde_json5valueNtB*_5ValueNtNtCs*_4core3fmt7Display3fmt
    .text.*_RNvXs_NtCs*_15shepherd_policy8identityNtB*_10DispatchIdNtNtCs*_4core3fmt7Display3fmt
    .text.*_RNvXs_NtCs*_16shepherd_project6configNtB*_11GuardConfigNtNtCs*_4core7default7Default7default
    .text.*_RNvXs_NtCs*_6anyhow5errorNtB*_5ErrorINtNtCs*_4core7convert4FromNtNtCs*_15shepherd_policy7verdict7RefusalE4fromCs*_13shepherd_hook
    .text.*_RNvXs_NtNtCs*_15shepherd_policy5scope4nameNtB*_5TokenNtNtB*_8wildcard5Piece6covers
    .text.*_RNvXs_NtNtCs*_4core3str7patternNtB*_12CharSearcherNtB*_8Searcher10next_match
    .text.*_RNvXs_NtNtCs*_5alloc3vec21spec_from_iter_nestedINtB*_3VecINtNtCs*_4core6option6OptionNtNtB*_6string6StringEEINtB*_18SpecFromIterNestedB*_INtNtNtNtB*_4iter8adapters3map3MapINtNtNtB*_5slice4iter4IterNtNtCs*_14shepherd_shell3arg3ArgENvMB*_B*_4wordEE9from_iterB*_
    .text.*_RNvXs_NtNtNtCs*_4core4iter8adapters5chainINtB*_5ChainINtNtB*_6cloned6ClonedINtNtNtB*_5slice4iter4IterNtNtCs*_3std4path7PathBufEEINtNtB*_10filter_map9FilterMapIB*_NtNtCs*_14shepherd_hosts5event4EditENCNvMNtCs*_13shepherd_hook4editNtB*_4Hook4edits_0EENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs_NtNtNtCs*_4core4iter8adapters5chainINtB*_5ChainINtNtNtB*_7sources4once4OnceNtNtCs*_3std4path7PathBufEINtNtB*_10filter_map9FilterMapINtNtB*_7flatten7FlattenIB*_INtNtB*_6result8IntoIterNtNtB*_2fs7ReadDirEEENCNvMNtCs*_16shepherd_project7projectNtB*_7Project10work_trees0EENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs_NvMs_NtNtCs*_5alloc3ffi5c_strNtB*_7CString3newRShNtB*_11SpecNewImpl13spec_new_impl
    .text.*_RNvXsa_NtCs*_5alloc3vecINtB*_3VecNtNtNtCs*_15shepherd_policy5scope4glob4GlobENtNtCs*_4core5clone5Clone5cloneCs*_13shepherd_hook
    .text.*_RNvXsa_NtCs*_5alloc3vecINtB*_3VecNtNtNtCs*_15shepherd_policy5scope4glob4GlobENtNtCs*_4core5clone5Clone5cloneCs*_16shepherd_project
    .text.*_RNvXsd_NtCs*_15shepherd_policy8identityNtB*_7HarnessINtNtCs*_4core7convert7TryFromReE8try_from
    .text.*_RNvXse_NtCs*_15shepherd_policy4roleNtB*_4RoleINtNtCs*_4core7convert7TryFromReE8try_from.*
    .text.*_RNvXse_NtNtNtCs*_4core3fmt3num3impxNtB*_7Display3fmt
    .text.*_RNvXsf_NtNtCs*_3std2io5stdioRNtB*_6StdoutNtB*_5Write9write_fmt
    .text.*_RNvXsh_NtCs*_14shepherd_hosts5eventNtB*_4KindNtNtCs*_4core3cmp9PartialEq2eq
    .text.*_RNvXsi_NtCs*_3std4pathNtB*_10ComponentsNtNtNtNtCs*_4core4iter6traits8iterator8Iterator4next
    .text.*_RNvXsi_NtNtCs*_3std2io5stdioNtB*_10StdoutLockNtB*_5Write9write_all
    .text.*_RNvXsj_NtCs*_3std4pathNtB*_10ComponentsNtNtNtNtCs*_4core4iter6traits12double_ended19DoubleEndedIterator9next_back
    .text.*_RNvXsk_NtCs*_4core3fmtcNtB*_7Display3fmt
    .text.*_RNvXsl_NtCs*_3std4pathNtB*_10ComponentsNtNtCs*_4core3cmp9PartialEq2eq
    .text.*_RNvXsl_NtCs*_3std4pathNtB*_10ComponentsNtNtCs*_4core3cmp9PartialEq2eq.*
    .text.*_RNvXsq_NtCs*_5alloc6stringNtB*_6StringNtNtCs*_4core3fmt7Display3fmt
    .text.*_RNvXsq_NtCs*_5alloc6stringNtB*_6StringNtNtCs*_4core3fmt7Display3fmt.*
    .text.*_RNvXst_NtNtCs*_4core3str7patternReNtB*_7Pattern15is_contained_in
    .text.*_RNvXsu_Cs*_4itoayNtB*_8Unsigned3fmt
    .text.*_RNvXsv_NtNtCs*_4core3str7patternNtB*_11StrSearcherNtB*_8Searcher10next_match.*
    .text.*_RNvXsw_NtNtCs*_4core3str7patternNtB*_11StrSearcherNtB*_15ReverseSearcher15next_match_back
    .text.*_RNvXsy_NtCs*_15shepherd_policy8identityNtB*_5ActorNtNtCs*_4core5clone5Clone5clone
    .text.*_RNvYNCNvNvMs1_NtCs*_15shepherd_policy4roleNtB*_5Roles7builtin5ROLES0INtNtNtCs*_4core3ops8function6FnOnceuE9call_onceB*_
    .text.*_RNvYNtNtCs*_14shepherd_hosts2pi2PiNtB*_7Adapter13records_turnsCs*_13shepherd_hook
    .text.*____strtoul_l_internal
    .text.*__close_nocancel
    .text.*__ctype_init
    .text.*__cxa_atexit
    .text.*__deregister_frame_info
    .text.*__deregister_frame_info_bases
    .text.*__errno_location
    .text.*__fcntl64_nocancel_adjusted
    .text.*__fopen_internal
    .text.*__init_misc
    .text.*__internal_atexit
    .text.*__isoc99_sscanf
    .text.*__libc_cleanup_pop_restore
    .text.*__libc_cleanup_push_defer
    .text.*__libc_early_init
    .text.*__libc_init_first
    .text.*__libc_setup_tls
    .text.*__libc_sigaction
    .text.*__lll_elision_init
    .text.*__longjmp
    .text.*__memchr_avx2
    .text.*__memcmp_avx2_movbe
    .text.*__memcpy_avx_unaligned_erms
    .text.*__mempcpy_avx_unaligned_erms
    .text.*__memset_avx2_unaligned_erms
    .text.*__new_exitfn
    .text.*__open_nocancel
    .text.*__pthread_attr_extension
    .text.*__pthread_mutex_unlock_usercnt
    .text.*__pthread_tunables_init
    .text.*__rawmemchr_avx2
    .text.*__read_nocancel
    .text.*__register_frame_info
    .text.*__run_exit_handlers
    .text.*__sigjmp_save
    .text.*__sigsetjmp
    .text.*__strchr_avx2
    .text.*__strcmp_avx2
    .text.*__strcspn_sse42
    .text.*__strlen_avx2
    .text.*__strncmp_avx2
    .text.*__strrchr_avx2
    .text.*__strstr_sse2_unaligned
    .text.*__strtoul_internal
    .text.*__tls_init_tp
    .text.*__tls_pre_init_tp
    .text.*__tunable_get_val
    .text.*__tunable_set_val
    .text.*__tunables_init
    .text.*__underflow
    .text.*__vfscanf_internal
    .text.*_dl_aux_init
    .text.*_dl_catch_error
    .text.*_dl_catch_exception
    .text.*_dl_debug_initialize
    .text.*_dl_dst_count
    .text.*_dl_early_allocate
    .text.*_dl_exception_create_format
    .text.*_dl_find_dso_for_object
    .text.*_dl_find_object_from_map
    .text.*_dl_find_object_init
    .text.*_dl_get_origin
    .text.*_dl_init_paths
    .text.*_dl_lookup_symbol_x
    .text.*_dl_non_dynamic_init
    .text.*_dl_protect_relro
    .text.*_dl_relocate_static_pie
    .text.*_dl_signal_exception
    .text.*_dl_sym
    .text.*_dl_tls_static_surplus_init
    .text.*_dlerror_run
    .text.*_dlfo_process_initial
    .text.*_dlfo_process_initial_noncontiguous_map
    .text.*_dlfo_sort_mappings.*
    .text.*_int_free
    .text.*_int_malloc
    .text.*_int_realloc
    .text.*_setjmp
    .text.*agginfoFree
    .text.*alloc_perturb
    .text.*allocateCursor
    .text.*analyzeAggFuncArgs
    .text.*analyzeAggregate
    .text.*appendOnePathElement
    .text.*bcmp
    .text.*binCollFunc
    .text.*brk
    .text.*btreeBeginTrans
    .text.*btreeEndTransaction
    .text.*btreeEnterAll
    .text.*btreeInitPage
    .text.*btreeLast
    .text.*btreeNext.*
    .text.*btreeParseCellPtr
    .text.*btreeParseCellPtrIndex
    .text.*btreeReleaseAllCursorPages.*
    .text.*callFinaliser
    .text.*call_fini
    .text.*calloc
    .text.*clearSelect
    .text.*clock_gettime
    .text.*close
    .text.*closePendingFds
    .text.*codeAllEqualityTerms
    .text.*codeApplyAffinity.*
    .text.*codeCompare.*
    .text.*codeInteger
    .text.*columnIsGoodIndexCandidate.*
    .text.*columnTypeImpl
    .text.*comparisonAffinity
    .text.*computeIndexAffStr
    .text.*constInsert
    .text.*createAggContext
    .text.*createCollation
    .text.*dbMallocRawFinish
    .text.*dbReallocFinish
    .text.*deleteTable
    .text.*disableTerm
    .text.*dlsym
    .text.*dlsym_doit
    .text.*do_lookup_x
    .text.*do_sym
    .text.*do_tunable_update_val
    .text.*exit
    .text.*expand_dynamic_string_token
    .text.*exprAnalyze
    .text.*exprDup.*
    .text.*exprIdxCover
    .text.*exprListDeleteNN
    .text.*exprNodeIsConstant
    .text.*exprRefToSrcList
    .text.*fclose
    .text.*fcntl
    .text.*fillin_rpath.*
    .text.*finalizeAggFunctions
    .text.*findConstInWhere
    .text.*findElementWithHash
    .text.*findElementWithHash.*
    .text.*findOrCreateAggInfoColumn
    .text.*findReusableFd
    .text.*fixSelectCb
    .text.*flock
    .text.*fopen
    .text.*free
    .text.*freeP4
    .text.*freeP4FuncCtx
    .text.*fstat
    .text.*fstatat
    .text.*getAndInitPage
    .text.*getCellInfo
    .text.*getPageNormal
    .text.*get_common_cache_info.*
    .text.*get_common_indices.*
    .text.*get_extended_indices.*
    .text.*getauxval
    .text.*getdelim
    .text.*getenv
    .text.*getline
    .text.*getpagesize
    .text.*getpid
    .text.*getppid
    .text.*getrandom
    .text.*getrlimit
    .text.*growOp3
    .text.*handle_intel.*
    .text.*index
    .text.*intel_check_word.*
    .text.*isDupColumn
    .text.*keywordCode.*
    .text.*lseek
    .text.*lstat
    .text.*main
    .text.*malloc
    .text.*malloc_consolidate
    .text.*memchr
    .text.*memcpy
    .text.*memmove
    .text.*mempcpy
    .text.*memset
    .text.*minMaxFinalize
    .text.*minmaxStep
    .text.*mmap
    .text.*moveToRoot
    .text.*mprotect
    .text.*munmap
    .text.*newDatabase
    .text.*open
    .text.*openDatabase
    .text.*opendir
    .text.*opendir_tail
    .text.*pagerUnlockAndRollback
    .text.*pager_end_transaction
    .text.*pager_unlock
    .text.*pcache1Alloc
    .text.*pcache1Cachesize
    .text.*pcache1Create
    .text.*pcache1Destroy
    .text.*pcache1EnforceMaxPage
    .text.*pcache1Fetch
    .text.*pcache1FetchStage2
    .text.*pcache1Free
    .text.*pcache1Init
    .text.*pcache1ResizeHash
    .text.*pcache1Truncate
    .text.*pcache1TruncateUnsafe
    .text.*pcache1Unpin
    .text.*pcacheFetchFinishWithInit
    .text.*poll
    .text.*posixIoFinderImpl
    .text.*posixOpen
    .text.*pread
    .text.*propagateConstantExprRewrite
    .text.*propagateConstantExprRewriteOne
    .text.*pthreadMutexAlloc
    .text.*pthreadMutexEnter
    .text.*pthreadMutexFree
    .text.*pthreadMutexInit
    .text.*pthreadMutexLeave
    .text.*pthread_attr_destroy
    .text.*pthread_attr_getstack
    .text.*pthread_attr_init
    .text.*pthread_attr_setaffinity_np
    .text.*pthread_getaffinity_np
    .text.*pthread_getattr_np
    .text.*pthread_mutex_destroy
    .text.*pthread_mutex_init
    .text.*pthread_mutex_lock
    .text.*pthread_mutex_unlock
    .text.*pthread_mutexattr_destroy
    .text.*pthread_mutexattr_init
    .text.*pthread_mutexattr_settype
    .text.*pthread_self
    .text.*ptmalloc_init.*
    .text.*rawmemchr
    .text.*read
    .text.*readDbPage
    .text.*readlink
    .text.*realloc
    .text.*releaseAllSavepoints
    .text.*releaseMemArray.*
    .text.*resetAccumulator
    .text.*resizeIndexObject
    .text.*resizeResolveLabel
    .text.*resolveExprStep
    .text.*resolveOrderGroupBy
    .text.*resolveP2Values
    .text.*resolveSelectStep
    .text.*rindex
    .text.*robust_open
    .text.*sbrk
    .text.*selectAddSubqueryTypeInfo
    .text.*selectExpander
    .text.*selectInnerLoop
    .text.*setPragmaResultColumnNames
    .text.*sigaction
    .text.*sigaltstack
    .text.*signal
    .text.*sqlite3AddColumn
    .text.*sqlite3AddPrimaryKey
    .text.*sqlite3AnalysisLoad
    .text.*sqlite3AuthCheck
    .text.*sqlite3BitvecDestroy
    .text.*sqlite3BtreeBeginTrans
    .text.*sqlite3BtreeClose.*
    .text.*sqlite3BtreeCommitPhaseOne.*
    .text.*sqlite3BtreeCommitPhaseTwo
    .text.*sqlite3BtreeCursor
    .text.*sqlite3BtreeFirst
    .text.*sqlite3BtreeIndexMoveto
    .text.*sqlite3BtreeNext.*
    .text.*sqlite3BtreeOpen
    .text.*sqlite3BtreeRollback.*
    .text.*sqlite3BtreeSetCacheSize.*
    .text.*sqlite3BtreeTableMoveto
    .text.*sqlite3BtreeTripAllCursors
    .text.*sqlite3CheckObjectName
    .text.*sqlite3Close
    .text.*sqlite3CollapseDatabaseArray
    .text.*sqlite3ColumnDefault
    .text.*sqlite3ColumnIndex
    .text.*sqlite3CreateFunc
    .text.*sqlite3CreateIndex
    .text.*sqlite3DbFreeNN
    .text.*sqlite3DbIsNamed
    .text.*sqlite3DbMallocZero
    .text.*sqlite3DbNNFreeNN
    .text.*sqlite3DbRealloc
    .text.*sqlite3DbSpanDup
    .text.*sqlite3DbStrDup
    .text.*sqlite3DeleteColumnNames
    .text.*sqlite3EndTable
    .text.*sqlite3ExprAffinity
    .text.*sqlite3ExprAlloc
    .text.*sqlite3ExprAnd
    .text.*sqlite3ExprCanBeNull
    .text.*sqlite3ExprCode.*
    .text.*sqlite3ExprCodeExprList.*
    .text.*sqlite3ExprCodeGetColumnOfTable
    .text.*sqlite3ExprCodeGetColumnOfTable.*
    .text.*sqlite3ExprCodeRunJustOnce
    .text.*sqlite3ExprCodeTarget
    .text.*sqlite3ExprCodeTemp
    .text.*sqlite3ExprCollSeq
    .text.*sqlite3ExprCompare
    .text.*sqlite3ExprCompare.*
    .text.*sqlite3ExprCompareCollSeq
    .text.*sqlite3ExprDeleteNN
    .text.*sqlite3ExprFunction
    .text.*sqlite3ExprIfFalse
    .text.*sqlite3ExprIfTrue
    .text.*sqlite3ExprImpliesExpr
    .text.*sqlite3ExprIsInteger
    .text.*sqlite3ExprListAppend
    .text.*sqlite3ExprListAppendGrow
    .text.*sqlite3ExprListAppendNew
    .text.*sqlite3ExprListCompare
    .text.*sqlite3ExprListDup.*
    .text.*sqlite3ExprNeedsNoAffinityChange
    .text.*sqlite3ExprSetHeightAndFlags.*
    .text.*sqlite3ExprSimplifiedAndOr
    .text.*sqlite3ExprWalkNoop
    .text.*sqlite3FindCollSeq.*
    .text.*sqlite3FindFunction
    .text.*sqlite3FindIndex
    .text.*sqlite3FindTable
    .text.*sqlite3FinishCoding
    .text.*sqlite3GenerateColumnNames
    .text.*sqlite3GetInt32
    .text.*sqlite3GetToken
    .text.*sqlite3GetVarint
    .text.*sqlite3GetVarint32
    .text.*sqlite3GetVdbe.*
    .text.*sqlite3HashInsert
    .text.*sqlite3Init
    .text.*sqlite3InitCallback
    .text.*sqlite3InitOne
    .text.*sqlite3IsRowid
    .text.*sqlite3JsonTableFunctions
    .text.*sqlite3KeyInfoFromExprList
    .text.*sqlite3KeyInfoOfIndex
    .text.*sqlite3LeaveMutexAndCloseZombie.*
    .text.*sqlite3LocateTable
    .text.*sqlite3LockAndPrepare.*
    .text.*sqlite3LogEst
    .text.*sqlite3MPrintf
    .text.*sqlite3MemCompare
    .text.*sqlite3MemFree
    .text.*sqlite3MemInit
    .text.*sqlite3MemMalloc
    .text.*sqlite3MemRealloc
    .text.*sqlite3MemRoundup
    .text.*sqlite3MemSize
    .text.*sqlite3NameFromToken
    .text.*sqlite3OpenTable
    .text.*sqlite3PExpr
    .text.*sqlite3PagerClose.*
    .text.*sqlite3PagerCommitPhaseOne.*
    .text.*sqlite3PagerRollback
    .text.*sqlite3PagerSetPagesize
    .text.*sqlite3PagerSharedLock
    .text.*sqlite3ParseObjectReset
    .text.*sqlite3ParseUri.*
    .text.*sqlite3ParserAddCleanup
    .text.*sqlite3PcacheRelease
    .text.*sqlite3PcacheSetPageSize
    .text.*sqlite3PcacheTruncate
    .text.*sqlite3Pragma
    .text.*sqlite3Prepare
    .text.*sqlite3ReadSchema
    .text.*sqlite3ResolveExprListNames
    .text.*sqlite3ResolveExprNames
    .text.*sqlite3ResolveOrderGroupBy
    .text.*sqlite3ResolveSelfReference
    .text.*sqlite3RollbackAll
    .text.*sqlite3RunParser
    .text.*sqlite3SchemaClear
    .text.*sqlite3SchemaGet
    .text.*sqlite3Select
    .text.*sqlite3SelectNew
    .text.*sqlite3SelectPopWith
    .text.*sqlite3SelectPrep
    .text.*sqlite3SelectWalkNoop
    .text.*sqlite3SetTextEncoding
    .text.*sqlite3SrcListAppend
    .text.*sqlite3SrcListAppendFromTerm
    .text.*sqlite3SrcListAssignCursors
    .text.*sqlite3SrcListDelete
    .text.*sqlite3StartTable
    .text.*sqlite3TestExtInit
    .text.*sqlite3TwoPartName
    .text.*sqlite3VdbeAddOp3
    .text.*sqlite3VdbeAddOp3.*
    .text.*sqlite3VdbeAddOp4Int
    .text.*sqlite3VdbeAddOpList.*
    .text.*sqlite3VdbeChangeP4
    .text.*sqlite3VdbeChangeToNoop.*
    .text.*sqlite3VdbeDelete
    .text.*sqlite3VdbeExec
    .text.*sqlite3VdbeFinishMoveto
    .text.*sqlite3VdbeFreeCursorNN
    .text.*sqlite3VdbeHalt
    .text.*sqlite3VdbeMakeReady
    .text.*sqlite3VdbeMemFromBtreeZeroOffset
    .text.*sqlite3VdbeMemGrow
    .text.*sqlite3VdbeMemMakeWriteable
    .text.*sqlite3VdbeMemSetStr
    .text.*sqlite3VdbeMemStringify
    .text.*sqlite3VdbeRecordCompareWithSkip
    .text.*sqlite3VdbeResolveLabel
    .text.*sqlite3VdbeSerialGet
    .text.*sqlite3VdbeSetNumCols
    .text.*sqlite3VtabCreateModule
    .text.*sqlite3WalClose
    .text.*sqlite3WalkExprList
    .text.*sqlite3WalkExprNN
    .text.*sqlite3WalkSelect
    .text.*sqlite3WalkWinDefnDummyCallback
    .text.*sqlite3WhereBegin
    .text.*sqlite3WhereClauseClear
    .text.*sqlite3WhereCodeOneLoopStart
    .text.*sqlite3WhereEnd
    .text.*sqlite3WhereExprUsageFull
    .text.*sqlite3WhereSplit
    .text.*sqlite3_aggregate_context
    .text.*sqlite3_bind_null
    .text.*sqlite3_bind_parameter_count
    .text.*sqlite3_bind_text
    .text.*sqlite3_busy_handler
    .text.*sqlite3_busy_timeout
    .text.*sqlite3_close
    .text.*sqlite3_column_bytes
    .text.*sqlite3_column_count
    .text.*sqlite3_column_int64
    .text.*sqlite3_column_name
    .text.*sqlite3_column_text
    .text.*sqlite3_column_type
    .text.*sqlite3_config
    .text.*sqlite3_context_db_handle
    .text.*sqlite3_create_function_v2
    .text.*sqlite3_create_module
    .text.*sqlite3_errcode
    .text.*sqlite3_exec
    .text.*sqlite3_file_control
    .text.*sqlite3_finalize
    .text.*sqlite3_free
    .text.*sqlite3_free_filename
    .text.*sqlite3_get_autocommit
    .text.*sqlite3_initialize
    .text.*sqlite3_libversion_number
    .text.*sqlite3_malloc
    .text.*sqlite3_malloc64
    .text.*sqlite3_mprintf
    .text.*sqlite3_mutex_alloc
    .text.*sqlite3_mutex_enter
    .text.*sqlite3_mutex_free
    .text.*sqlite3_mutex_leave
    .text.*sqlite3_open_v2
    .text.*sqlite3_os_init
    .text.*sqlite3_overload_function
    .text.*sqlite3_prepare_v2
    .text.*sqlite3_prepare_v3
    .text.*sqlite3_randomness
    .text.*sqlite3_reset
    .text.*sqlite3_result_value
    .text.*sqlite3_step
    .text.*sqlite3_str_append
    .text.*sqlite3_str_vappendf
    .text.*sqlite3_stricmp
    .text.*sqlite3_strnicmp
    .text.*sqlite3_threadsafe
    .text.*sqlite3_total_changes64
    .text.*sqlite3_uri_boolean
    .text.*sqlite3_uri_parameter
    .text.*sqlite3_value_bytes
    .text.*sqlite3_value_int64
    .text.*sqlite3_value_text
    .text.*sqlite3_value_type
    .text.*sqlite3_vfs_find
    .text.*sqlite3_vfs_register
    .text.*sqlite3_vmprintf
    .text.*sqlite3_wal_autocheckpoint
    .text.*sqlite3_wal_hook
    .text.*stat
    .text.*stpcpy
    .text.*strAccumFinishRealloc
    .text.*strcasecmp
    .text.*strcasecmp_l
    .text.*strchrnul
    .text.*strcmp_ifunc
    .text.*strcpy
    .text.*strcspn
    .text.*strdup
    .text.*strlen
    .text.*strncasecmp
    .text.*strncasecmp_l
    .text.*strncmp
    .text.*strncpy
    .text.*strnlen
    .text.*strpbrk
    .text.*strsep
    .text.*strspn
    .text.*strstr
    .text.*syscall
    .text.*sysconf
    .text.*sysmalloc
    .text.*tcache_init.*
    .text.*termCanDriveIndex
    .text.*tokenExpr
    .text.*unixAccess
    .text.*unixClose
    .text.*unixDeviceCharacteristics
    .text.*unixFileControl
    .text.*unixFileLock.*
    .text.*unixFileSize
    .text.*unixFullPathname
    .text.*unixLock
    .text.*unixOpen
    .text.*unixRead
    .text.*unixUnlock
    .text.*unlink_chunk.*
    .text.*updateAccumulator
    .text.*update_active.*
    .text.*valueToText
    .text.*vdbeChangeP4Full
    .text.*vdbeCompareMemString
    .text.*vdbeRecordCompareString
    .text.*vdbeUnbind.*
    .text.*verifyDbFile
    .text.*wcslen
    .text.*wcsnlen
    .text.*whereApplyPartialIndexConstraints
    .text.*whereClauseInsert
    .text.*whereInfoFree
    .text.*whereInterstageHeuristic
    .text.*whereLoopAddBtree
    .text.*whereLoopAddBtreeIndex
    .text.*whereLoopCheaperProperSubset
    .text.*whereLoopFindLesser
    .text.*whereLoopInsert
    .text.*whereLoopOutputAdjust
    .text.*wherePartIdxExpr
    .text.*wherePathSatisfiesOrderBy
    .text.*wherePathSolver.*
    .text.*whereScanInit
    .text.*whereScanNext
    .text.*whereUsablePartialIndex
    .text.*wmemchr
    .text.*wmemset
    .text.*write
    .text.*yy_reduce.*
  ) }
  .text.staged : {
    */libc.a:_Fork.o(.text .text.*)
    */libc.a:_strerror.o(.text .text.*)
    */libc.a:cancellation.o(.text .text.*)
    */libc.a:canonicalize.o(.text .text.*)
    */libc.a:chmod.o(.text .text.*)
    */libc.a:clone-internal.o(.text .text.*)
    */libc.a:clone.o(.text .text.*)
    */libc.a:clone3.o(.text .text.*)
    */libc.a:closedir.o(.text .text.*)
    */libc.a:dcgettext.o(.text .text.*)
    */libc.a:dcigettext.o(.text .text.*)
    */libc.a:dirfd.o(.text .text.*)
    */libc.a:dl-exception.o(.text .text.*)
    */libc.a:dl-tls.o(.text .text.*)
    */libc.a:errlist.o(.text .text.*)
    */libc.a:faccessat.o(.text .text.*)
    */libc.a:fchmod.o(.text .text.*)
    */libc.a:fcntl_nocancel.o(.text .text.*)
    */libc.a:fdopendir.o(.text .text.*)
    */libc.a:fork.o(.text .text.*)
    */libc.a:genops.o(.text .text.*)
    */libc.a:getcwd.o(.text .text.*)
    */libc.a:getdents64.o(.text .text.*)
    */libc.a:ioctl.o(.text .text.*)
    */libc.a:isatty.o(.text .text.*)
    */libc.a:libc_dlerror_result.o(.text .text.*)
    */libc.a:localename.o(.text .text.*)
    */libc.a:madvise.o(.text .text.*)
    */libc.a:malloc.o(.text .text.*)
    */libc.a:mkdir.o(.text .text.*)
    */libc.a:nptl-stack.o(.text .text.*)
    */libc.a:nptl_deallocate_tsd.o(.text .text.*)
    */libc.a:nptl_free_tcb.o(.text .text.*)
    */libc.a:nss_database.o(.text .text.*)
    */libc.a:openat64.o(.text .text.*)
    */libc.a:opendir.o(.text .text.*)
    */libc.a:pipe2.o(.text .text.*)
    */libc.a:pthread_attr_getguardsize.o(.text .text.*)
    */libc.a:pthread_attr_setstacksize.o(.text .text.*)
    */libc.a:pthread_create.o(.text .text.*)
    */libc.a:pthread_detach.o(.text .text.*)
    */libc.a:pthread_key_create.o(.text .text.*)
    */libc.a:pthread_key_delete.o(.text .text.*)
    */libc.a:pthread_rwlock_rdlock.o(.text .text.*)
    */libc.a:pthread_rwlock_unlock.o(.text .text.*)
    */libc.a:pthread_setspecific.o(.text .text.*)
    */libc.a:readdir64.o(.text .text.*)
    */libc.a:recv.o(.text .text.*)
    */libc.a:register-atfork.o(.text .text.*)
    */libc.a:rename.o(.text .text.*)
    */libc.a:res-close.o(.text .text.*)
    */libc.a:resolv_context.o(.text .text.*)
    */libc.a:socketpair.o(.text .text.*)
    */libc.a:stpcpy-*(.text .text.*)
    */libc.a:tcgetattr.o(.text .text.*)
    */libc.a:thread-freeres.o(.text .text.*)
    */libc.a:tsearch.o(.text .text.*)
    */libc.a:unlink.o(.text .text.*)
    */libc.a:unlinkat.o(.text .text.*)
    */libc.a:version.o(.text .text.*)
    */libc.a:wait4.o(.text .text.*)
    */libc.a:waitpid.o(.text .text.*)
    */libc.a:xpg-strerror.o(.text .text.*)
    *(
    .text.*14shepherd_stage*
    .text.*_Fork
    .text.*_IO_enable_locks
    .text.*_IO_list_lock
    .text.*_IO_list_unlock
    .text.*_RINvMNtCs*_4core3stre12trim_matchesNvMNtNtB*_4char7methodsc13is_whitespaceECs*_8shepherd
    .text.*_RINvMNtCs*_6anyhow5errorNtB*_5Error9constructNtNtCs*_15shepherd_policy7verdict7RefusalECs*_16shepherd_confine
    .text.*_RINvMNtNtCs*_12clap_builder4util8flat_mapINtB*_7FlatMapNtNtB*_2id2IdNtNtNtNtB*_6parser7matches11matched_arg10MatchedArgE12remove_entryeECs*_8shepherd
    .text.*_RINvMNtNtCs*_12clap_builder4util9any_valueNtB*_8AnyValue13downcast_intoNtNtCs*_5alloc6string6StringECs*_8shepherd
    .text.*_RINvMNtNtCs*_12clap_builder7builder7commandNtB*_7Command24try_get_matches_from_mutRSNtNtNtCs*_3std3ffi6os_str8OsStringRB*_ECs*_8shepherd
    .text.*_RINvMs0_NtNtCs*_12clap_builder7builder3argNtB*_3Arg4helpReEB*_
    .text.*_RINvMs0_NtNtCs*_12clap_builder7builder3argNtB*_3Arg9long_helpReEB*_
    .text.*_RINvMs0_NtNtNtCs*_12clap_builder6parser7matches11arg_matchesNtB*_10ArgMatches14try_remove_oneNtNtCs*_5alloc6string6StringECs*_8shepherd
    .text.*_RINvMs_NtCs*_15shepherd_policy7verdictNtB*_7Refusal3newReB*_NtNtCs*_5alloc6string6StringB*_ECs*_16shepherd_confine
    .text.*_RINvMse_NtNtNtCs*_5alloc11collections5btree3setINtB*_8BTreeSetRNtNtCs*_3std4path4PathE16from_sorted_iterINtNtNtB*_3vec9into_iter8IntoIterB*_EECs*_16shepherd_confine
    .text.*_RINvMsj_NtCs*_5alloc3vecINtB*_3VecNtNtCs*_15shepherd_ledger9decisions8DecisionE14extend_trustedINtNtNtNtCs*_4core4iter8adapters3map3MapINtNtNtB*_5slice4iter4IterNtNtCs*_16shepherd_confine3run7FindingENCNvNtB*_5audit3runs1_0EEB*_
    .text.*_RINvMsj_NtCs*_5alloc3vecINtB*_3VecNtNtCs*_15shepherd_ledger9decisions8DecisionE14extend_trustedINtNtNtNtCs*_4core4iter8adapters3map3MapINtNtNtB*_5slice4iter4IterNtNtCs*_3std4path7PathBufENCNvNtCs*_16shepherd_confine5audit3runs0_0EEB*_
    .text.*_RINvMsk_NtCs*_3std7processNtB*_7Command4envsINtNtNtNtCs*_4core4iter8adapters6cloned6ClonedINtNtNtB*_5slice4iter4IterTNtNtNtB*_3ffi6os_str8OsStringB*_EEEB*_B*_ECs*_14shepherd_stage
    .text.*_RINvMsx_NtNtCs*_4core3str7patternNtB*_14TwoWaySearcher4nextNtB*_9MatchOnlyECs*_16shepherd_confine
    .text.*_RINvNtCs*_10serde_json2de10from_traitNtNtB*_4read9SliceReadNtNtCs*_16shepherd_project6ticket6TicketEB*_
    .text.*_RINvNtCs*_10serde_json3ser18format_escaped_strQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterECs*_16shepherd_confine
    .text.*_RINvNtCs*_10serde_json3ser6to_vecNtNtCs*_14shepherd_stage5store6LayoutEB*_
    .text.*_RINvNtCs*_15shepherd_ledger5spool4readTxNtNtB*_9decisions8DecisionEEB*_
    .text.*_RINvNtCs*_16shepherd_project6random6randomKj4_ECs*_16shepherd_confine
    .text.*_RINvNtCs*_3std2fs12canonicalizeNtNtB*_4path7PathBufECs*_14shepherd_stage
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtB*_6option6OptionINtNtNtCs*_5alloc3vec9into_iter8IntoIterNtNtNtCs*_12clap_builder4util9any_value8AnyValueEEECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtB*_6option6OptionNtNtCs*_3std9backtrace9BacktraceEECs*_16shepherd_confine.*
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtB*_6result6ResultTxNtNtCs*_15shepherd_ledger9decisions8DecisionENtNtCs*_10serde_json5error5ErrorEEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecINtNtB*_5boxed3BoxDINtNtNtB*_3ops8function5FnMutuEp6OutputINtNtB*_6result6ResultuNtNtNtCs*_3std2io5error5ErrorENtNtB*_6marker4SyncNtB*_4SendEL_EEECs*_14shepherd_stage
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecINtNtB*_5boxed3BoxDINtNtNtB*_3ops8function5FnMutuEp6OutputINtNtB*_6result6ResultuNtNtNtCs*_3std2io5error5ErrorENtNtB*_6marker4SyncNtB*_4SendEL_EEECs*_16shepherd_project
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtB*_6string6StringEECs*_16shepherd_confine
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtCs*_15shepherd_ledger9decisions8DecisionEECs*_16shepherd_confine
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtCs*_16shepherd_project6ticket6TicketEECs*_16shepherd_confine
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtNtCs*_12clap_builder4util9any_value8AnyValueEECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtNtCs*_15shepherd_policy5scope4glob4GlobEECs*_16shepherd_confine
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtNtCs*_15shepherd_policy5scope4glob4GlobEECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecNtNtNtCs*_3std3ffi6os_str8OsStringEECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtCs*_5alloc3vec3VecTNtNtCs*_3std4path7PathBufNtNtCs*_16shepherd_confine8snapshot8SnapshotEEEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtCs*_3std6thread9lifecycle6PacketINtNtB*_6option6OptionINtNtB*_6result6ResultuNtNtNtB*_2io5error5ErrorEEEECs*_16shepherd_project
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtCs*_5alloc3vec6splice6SpliceINtNtB*_9into_iter8IntoIterNtNtB*_6string6StringEEECs*_16shepherd_confine
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtCs*_5alloc3vec9into_iter8IntoIterNtNtCs*_16shepherd_confine8snapshot10DifferenceEEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtCs*_5alloc3vec9into_iter8IntoIterTNtNtB*_6string6StringNtNtCs*_15shepherd_policy7verdict7RefusalNtNtCs*_16shepherd_confine4undo5TrailEEEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtB*_4iter8adapters10filter_map9FilterMapINtNtB*_6filter6FilterINtNtB*_3map3MapINtNtB*_7flatten7FlattenIB*_INtNtB*_6option8IntoIterNtNtCs*_3std2fs7ReadDirEEENCNvMNtCs*_16shepherd_confine8presenceNtB*_8Presence6otherss0_0ENCB*_s1_0ENCB*_0EEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtB*_4iter8adapters7flatten7FlattenIB*_INtNtB*_6result8IntoIterNtNtCs*_3std2fs7ReadDirEEEECs*_16shepherd_confine
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtB*_4iter8adapters7flatten7FlattenINtNtNtCs*_5alloc3vec9into_iter8IntoIterINtB*_3VecNtNtNtCs*_12clap_builder4util9any_value8AnyValueEEEECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtB*_4iter8adapters7flatten7FlattenNtNtCs*_3std2fs7ReadDirEECs*_14shepherd_stage
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtCs*_5alloc11collections5btree3map8BTreeMapNtNtB*_6string6StringNtNtCs*_16shepherd_confine6caches5KnownEEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtCs*_5alloc11collections5btree3map8BTreeMapNtNtCs*_15shepherd_policy4role4RoleNtB*_9ModelHintEECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtCs*_5alloc11collections5btree3map8BTreeMapNtNtCs*_15shepherd_policy8identity7HarnessIB*_NtNtB*_4role9ModelHintNtNtB*_6string6StringEEECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeINtNtNtNtCs*_5alloc11collections5btree3map8BTreeMapNtNtCs*_3std4path7PathBufbEECs*_14shepherd_stage
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNCNCNvNtNtCs*_14shepherd_stage5linux6keeper3run00EB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_shell7reading7ReadingECs*_16shepherd_confine
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_shell7reading8WorktreeECs*_16shepherd_confine
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_stage5store4ViewECs*_16shepherd_confine
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_stage5store5StageEB*_.*
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_stage5store6LayoutEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_14shepherd_stage7process6LaunchECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_ledger9decisions8DecisionEB*_.*
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_ledger9decisions8DecisionECs*_16shepherd_confine
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_15shepherd_policy7verdict5PartsECs*_16shepherd_confine
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_confine3run6ReportECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_confine5terms5TermsEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_confine5terms5TermsECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_confine5terms6BoundsEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_confine6caches5WordsEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_confine6others5WatchEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_confine6others6OthersEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_confine8presence8PresenceEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_confine8snapshot8SnapshotEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_project6config11ShellConfigECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_project6config6ConfigECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_16shepherd_project7project7ProjectECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_3std7process7CommandECs*_14shepherd_stage
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtCs*_3std7process7CommandECs*_16shepherd_project.*
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtCs*_10serde_core7private7content7ContentECs*_14shepherd_stage
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtCs*_12clap_builder6parser6parser11ParseResultEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtCs*_12clap_builder7builder3arg3ArgECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtCs*_12clap_builder7builder7command7CommandECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtCs*_14shepherd_stage5linux4plan4PlanEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtCs*_14shepherd_stage5linux4plan5MountEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtCs*_14shepherd_stage5linux9namespace8EntranceEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtCs*_16shepherd_confine6others4text4TextEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtCs*_3std2io5error5ErrorECs*_14shepherd_stage.*
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtCs*_3std2io5error5ErrorECs*_16shepherd_confine.*
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtNtCs*_12clap_builder6parser7matches11arg_matches10ArgMatchesECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtNtCs*_12clap_builder6parser7matches11matched_arg10MatchedArgEB*_
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeNtNtNtNtCs*_12clap_builder6parser7matches11matched_arg10MatchedArgECs*_8shepherd
    .text.*_RINvNtCs*_4core3ptr13drop_in_placeSNtNtCs*_14shepherd_stage5store5StageECs*_16shepherd_confine
    .text.*_RINvNtCs*_5alloc3str17join_generic_copyehNtNtB*_6string6StringECs*_16shepherd_confine
    .text.*_RINvNtCs*_6anyhow5error11object_dropNtNtCs*_15shepherd_policy7verdict7RefusalECs*_16shepherd_confine
    .text.*_RINvNtCs*_6anyhow5error15object_downcastNtNtCs*_15shepherd_policy7verdict7RefusalECs*_16shepherd_confine
    .text.*_RINvNtNtCs*_14shepherd_stage6change11path_format11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEEB*_
    .text.*_RINvNtNtCs*_14shepherd_stage6change11path_format9serializeQINtNtCs*_10serde_json3ser10SerializerQINtNtCs*_5alloc3vec3VechEEECs*_16shepherd_confine
    .text.*_RINvNtNtCs*_3std3sys9backtrace28___rust_begin_short_backtraceNCNCNCINvNtNtB*_6thread9lifecycle15spawn_uncheckedNCNCNvMNtCs*_16shepherd_project3gitNtB*_3Git5query00INtNtCs*_4core6option6OptionINtNtB*_6result6ResultuNtNtNtB*_2io5error5ErrorEEEs_000uEB*_
    .text.*_RINvNtNtCs*_3std3sys9backtrace28___rust_begin_short_backtraceNCNCNvMNtCs*_16shepherd_project3gitNtB*_3Git5query00INtNtCs*_4core6option6OptionINtNtB*_6result6ResultuNtNtNtB*_2io5error5ErrorEEEB*_
    .text.*_RINvNtNtNtCs*_4core4iter8adapters7flatten17and_then_or_clearINtNtB*_10filter_map9FilterMapINtNtNtB*_5slice4iter4IterNtNtCs*_14shepherd_shell7reading7CommandENCNCNvMs_NtNtCs*_16shepherd_confine6others3gitNtB*_9GitWrites5among00ENtB*_5WriteNvYB*_NtNtNtB*_6traits8iterator8Iterator4nextEB*_
    .text.*_RINvNtNtNtCs*_4core5slice4sort6stable14driftsort_mainRNtNtCs*_3std4path4PathNvYB*_NtNtB*_3cmp10PartialOrd2ltINtNtCs*_5alloc3vec3VecB*_EECs*_16shepherd_confine
    .text.*_RINvNtNtNtNtCs*_3std3sys12thread_local6native5eager7destroyINtNtCs*_4core4cell4CellNtNtNtB*_6thread9spawnhook10SpawnHooksEEB*_
    .text.*_RINvNtNtNtNtCs*_4core5slice4sort6shared9smallsort25insertion_sort_shift_leftRNtNtCs*_5alloc6string6StringNvYB*_NtNtB*_3cmp10PartialOrd2ltECs*_16shepherd_confine
    .text.*_RINvNtNtNtNtCs*_4core5slice4sort6shared9smallsort25insertion_sort_shift_leftReNvYB*_NtNtB*_3cmp10PartialOrd2ltECs*_16shepherd_confine
    .text.*_RINvNtNtNtNtCs*_4core5slice4sort6shared9smallsort25insertion_sort_shift_leftTNtNtCs*_3std4path7PathBufNtNtCs*_16shepherd_confine8snapshot7ContentENCINvMNtCs*_5alloc5sliceSB*_7sort_byNCINvXs1o_NtNtNtB*_11collections5btree3mapINtB*_8BTreeMapB*_B*_EINtNtNtNtB*_4iter6traits7collect12FromIteratorB*_E9from_iterINtNtNtB*_8adapters3map3MapINtNtNtB*_3vec9into_iter8IntoIterRNtB*_4PathENCNvMs0_B*_NtB*_8Snapshot4takes5_0EE0E0EB*_
    .text.*_RINvNtNtNtNtCs*_4core5slice4sort6shared9smallsort25insertion_sort_shift_leftTTNtNtCs*_15shepherd_ledger4time9TimestampxENtNtB*_9decisions8DecisionENCINvMNtCs*_5alloc5sliceSB*_7sort_byNCINvXs1o_NtNtNtB*_11collections5btree3mapINtB*_8BTreeMapB*_B*_EINtNtNtNtB*_4iter6traits7collect12FromIteratorB*_E9from_iterINtNtNtB*_8adapters3map3MapINtNtB*_6filter6FilterINtNtNtB*_3vec9into_iter8IntoIterTxB*_EENCINvMs_B*_NtNtB*_8database6Ledger14last_decisionsNCNvB*_15decisions_since0E0ENCB*_s_0EE0E0EB*_
    .text.*_RINvNtNtNtNtCs*_4core5slice4sort6stable5drift4sortRNtNtCs*_3std4path4PathNvYB*_NtNtB*_3cmp10PartialOrd2ltECs*_16shepherd_confine
    .text.*_RINvNvMs2_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerpE7reserve21do_reserve_and_handleNtNtB*_5alloc6GlobalECs*_12clap_builder.*
    .text.*_RINvNvMs2_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerpE7reserve21do_reserve_and_handleNtNtB*_5alloc6GlobalECs*_14shepherd_stage
    .text.*_RINvNvMs2_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerpE7reserve21do_reserve_and_handleNtNtB*_5alloc6GlobalECs*_16shepherd_confine
    .text.*_RINvNvMs2_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerpE7reserve21do_reserve_and_handleNtNtB*_5alloc6GlobalECs*_8shepherd
    .text.*_RINvNvNtCs*_3std2io19default_read_to_end16small_probe_readRNtNtB*_2fs4FileEB*_
    .text.*_RINvNvNtCs*_3std2io19default_read_to_end16small_probe_readRNtNtNtNtB*_3sys2fd4unix8FileDescEB*_
    .text.*_RINvNvXs8_NtCs*_10serde_json2deINtB*_9SeqAccesspENtNtCs*_10serde_core2de9SeqAccess17next_element_seed16has_next_elementNtNtB*_4read9SliceReadECs*_14shepherd_stage
    .text.*_RINvNvXs8_NtCs*_10serde_json2deINtB*_9SeqAccesspENtNtCs*_10serde_core2de9SeqAccess17next_element_seed16has_next_elementNtNtB*_4read9SliceReadECs*_16shepherd_project
    .text.*_RINvNvXsa_NtCs*_10serde_json2deINtB*_9MapAccesspENtNtCs*_10serde_core2de9MapAccess13next_key_seed12has_next_keyNtNtB*_4read9SliceReadECs*_14shepherd_stage
    .text.*_RINvXNvNtCs*_15shepherd_ledger9decisionss_1__NtB*_8DecisionNtNtCs*_10serde_core2de11Deserialize11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEEB*_
    .text.*_RINvXNvNtCs*_15shepherd_policy5scope1__NtB*_5ScopeNtNtCs*_10serde_core3ser9Serialize9serializeQINtNtCs*_10serde_json3ser10SerializerQINtNtCs*_5alloc3vec3VechEEECs*_16shepherd_confine
    .text.*_RINvXNvXNvNtCs*_15shepherd_ledger9decisionss1_1__NtB*_6ActionNtNtCs*_10serde_core2de11Deserialize11deserializeNtB*_14___FieldVisitorNtB*_7Visitor9visit_strNtNtCs*_10serde_json5error5ErrorEB*_
    .text.*_RINvXNvXNvNtCs*_15shepherd_ledger9decisionss3_1__NtB*_7OutcomeNtNtCs*_10serde_core2de11Deserialize11deserializeNtB*_14___FieldVisitorNtB*_7Visitor9visit_strNtNtCs*_10serde_json5error5ErrorEB*_
    .text.*_RINvXNvXNvNtCs*_15shepherd_policy4roles_1__NtB*_4RoleNtNtCs*_10serde_core2de11Deserialize11deserializeNtB*_14___FieldVisitorNtB*_7Visitor9visit_strNtNtCs*_10serde_json5error5ErrorECs*_16shepherd_project
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_policy4role4RoleEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_16shepherd_project
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_policy8identity10DispatchIdEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_policy8identity10DispatchIdEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_16shepherd_project
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_policy8identity7SessionEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_policy8identity7SessionEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_16shepherd_project
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_15shepherd_policy8task_ref7TaskRefEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_16shepherd_project
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtB*_6option6OptionNtNtCs*_5alloc6string6StringEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_16shepherd_project
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtCs*_5alloc3vec3VecNtNtB*_6string6StringEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_16shepherd_project
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataINtNtCs*_5alloc3vec3VecNtNtCs*_14shepherd_stage5layer5LayerEENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_14shepherd_stage6change4TimeENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_ledger9decisions6ActionENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_ledger9decisions7OutcomeENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_policy8identity5ActorENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_15shepherd_ledger
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_policy8identity5ActorENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_16shepherd_project
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_15shepherd_policy8identity7HarnessENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_16shepherd_project
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDataNtNtCs*_16shepherd_project6ticket5RouteENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEEB*_
    .text.*_RINvXs3_NtCs*_10serde_core2deINtNtCs*_4core6marker11PhantomDatamENtB*_15DeserializeSeed11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_14shepherd_stage
    .text.*_RINvXs6_NtCs*_10serde_json2deQINtB*_12DeserializerNtNtB*_4read9SliceReadENtNtCs*_10serde_core2de12Deserializer15deserialize_i64NtNvXsS_NtB*_5implsxNtB*_11Deserialize11deserialize16PrimitiveVisitorECs*_16shepherd_project
    .text.*_RINvXs6_NtCs*_10serde_json2deQINtB*_12DeserializerNtNtB*_4read9SliceReadENtNtCs*_10serde_core2de12Deserializer18deserialize_stringNtNtB*_5impls13StringVisitorECs*_16shepherd_project
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldIB*_NtNtB*_6string6StringEECs*_16shepherd_confine
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldINtNtCs*_4core6option6OptionNtNtB*_6string6StringEECs*_16shepherd_confine
    .text.*_RINvXs7_NtCs*_10serde_json3serINtB*_8CompoundQINtNtCs*_5alloc3vec3VechENtB*_16CompactFormatterENtNtCs*_10serde_core3ser15SerializeStruct15serialize_fieldNtNtCs*_15shepherd_policy8identity5ActorECs*_16shepherd_confine
    .text.*_RINvXsr_NtNtCs*_10serde_core2de5implsNtNtCs*_3std4path7PathBufNtB*_11Deserialize11deserializeQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadEECs*_16shepherd_project
    .text.*_RINvYINtNtCs*_10serde_json2de9SeqAccessNtNtB*_4read9SliceReadENtNtCs*_10serde_core2de9SeqAccess12next_elementxECs*_14shepherd_stage
    .text.*_RINvYQINtNtCs*_10serde_json2de12DeserializerNtNtB*_4read9SliceReadENtNtCs*_10serde_core2de12Deserializer24___deserialize_content_v1NtNtNtNtCs*_5serde7private2de7content14ContentVisitorECs*_14shepherd_stage
    .text.*_RNCINvNvNtNtNtNtCs*_4core4iter6traits8iterator8Iterator8find_map5checkNtNtCs*_3std4path7PathBufTB*_NtNtCs*_14shepherd_stage6change4TimeEQNCNvMNtCs*_16shepherd_confine6cachesNtB*_6Caches7to_opens1_0E0B*_
    .text.*_RNCINvNvXs_NtNtNtCs*_4core4iter8adapters4takeINtB*_4TakepENtNtNtB*_6traits8iterator8Iterator8try_fold5checkTjReEuINtNtNtB*_3ops12control_flow11ControlFlowNtNtCs*_5alloc6string6StringENCINvNvB*_8find_map5checkB*_B*_NCNvMNtCs*_16shepherd_confine6prefixNtB*_6Script4read0E0E0B*_
    .text.*_RNCINvNvXsi_NtNtNtCs*_4core4iter8adapters7flattenINtB*_13FlattenCompatppENtNtNtB*_6traits8iterator8Iterator8try_fold7flattenINtNtB*_3map3MapINtNtB*_5chain5ChainINtNtNtB*_5array4iter8IntoIterReKj4_EIB*_INtNtNtB*_5slice4iter4IterNtNtCs*_5alloc6string6StringENCNCNvMNtCs*_16shepherd_confine6cachesNtB*_6Caches7to_open00EENCNCB*_s_00EuINtNtNtB*_3ops12control_flow11ControlFlowTNtNtCs*_3std4path7PathBufNtNtCs*_14shepherd_stage6change4TimeEEQNCINvNvB*_8find_map5checkB*_B*_QNCB*_s1_0E0E0B*_
    .text.*_RNCINvNvXsi_NtNtNtCs*_4core4iter8adapters7flattenINtB*_13FlattenCompatppENtNtNtB*_6traits8iterator8Iterator8try_fold7flattenNtNtCs*_3std2fs7ReadDiruINtNtNtB*_3ops12control_flow11ControlFlowNtNtB*_4path7PathBufENCINvB*_15try_flatten_oneINtNtB*_6result6ResultNtB*_8DirEntryNtNtNtB*_2io5error5ErrorEuB*_NCINvNtB*_3map12map_try_foldB*_B*_uB*_NCNvNtCs*_16shepherd_confine5audit7watched0NCINvNvB*_4find5checkB*_QNCB*_s_0E0E0E0E0B*_
    .text.*_RNCINvNvXsi_NtNtNtCs*_4core4iter8adapters7flattenINtB*_13FlattenCompatppENtNtNtB*_6traits8iterator8Iterator8try_fold7flattenNtNtCs*_3std2fs7ReadDiruINtNtNtB*_3ops12control_flow11ControlFlowNtNtCs*_15shepherd_policy5scope5ScopeENCINvB*_15try_flatten_oneINtNtB*_6result6ResultNtB*_8DirEntryNtNtNtB*_2io5error5ErrorEuB*_NCINvNtB*_3map12map_try_foldB*_NtNtB*_4path7PathBufuB*_NCNvMNtCs*_16shepherd_confine8presenceNtB*_8Presence6otherss0_0NCINvNtB*_6filter15filter_try_foldB*_uB*_NCB*_s1_0NCINvNvB*_8find_map5checkB*_B*_QNCB*_0E0E0E0E0E0B*_
    .text.*_RNCINvNvXsi_NtNtNtCs*_4core4iter8adapters7flattenINtB*_13FlattenCompatppENtNtNtB*_6traits8iterator8Iterator8try_fold7flattenNtNtCs*_3std2fs7ReadDiruINtNtNtB*_3ops12control_flow11ControlFlowNtNtCs*_16shepherd_project6ticket6TicketENCINvB*_15try_flatten_oneINtNtB*_6result6ResultNtB*_8DirEntryNtNtNtB*_2io5error5ErrorEuB*_NCINvNvB*_8find_map5checkB*_B*_QNCNvMs0_B*_NtNtB*_7project7Project12open_tickets0E0E0E0B*_
    .text.*_RNCNCNvNtCs*_16shepherd_confine5audit3runs_00B*_
    .text.*_RNCNvMs_NtNtCs*_14shepherd_stage5linux9namespaceNtB*_5IdMap3new0B*_
    .text.*_RNCNvNtCs*_16shepherd_confine5audit3run0B*_
    .text.*_RNCNvNtCs*_16shepherd_confine5audit3runs_0B*_
    .text.*_RNSINvNtNtNtCs*_12clap_builder6parser7matches11arg_matches20unwrap_downcast_intoNtNtCs*_5alloc6string6StringE5reifyCs*_8shepherd
    .text.*_RNSINvNtNtNtCs*_12clap_builder6parser7matches11arg_matches20unwrap_downcast_intoNtNtNtCs*_3std3ffi6os_str8OsStringE5reifyCs*_8shepherd
    .text.*_RNSNvYNCINvNtNtCs*_3std6thread9lifecycle15spawn_uncheckedNCNCNvMNtCs*_16shepherd_project3gitNtB*_3Git5query00INtNtCs*_4core6option6OptionINtNtB*_6result6ResultuNtNtNtB*_2io5error5ErrorEEEs_0INtNtNtB*_3ops8function6FnOnceuE9call_once6vtableB*_
    .text.*_RNvCs*_5shlex5split
    .text.*_RNvMNtCs*_14shepherd_shell7optionsNtB*_7Options4only
    .text.*_RNvMNtCs*_14shepherd_stage5storeNtB*_5Store10unattended
    .text.*_RNvMNtCs*_14shepherd_stage5storeNtB*_5Store6create
    .text.*_RNvMNtCs*_14shepherd_stage7signalsNtB*_6Shield5raise
    .text.*_RNvMNtCs*_16shepherd_confine5termsNtB*_6Bounds12is_protected
    .text.*_RNvMNtCs*_16shepherd_confine5termsNtB*_6Bounds8decision
    .text.*_RNvMNtCs*_16shepherd_confine6cachesNtB*_6Caches13worth_opening
    .text.*_RNvMNtCs*_16shepherd_confine6cachesNtB*_6Caches3new
    .text.*_RNvMNtCs*_16shepherd_confine6cachesNtB*_6Caches4memo
    .text.*_RNvMNtCs*_16shepherd_confine6prefixNtB*_6Script4read
    .text.*_RNvMNtCs*_16shepherd_confine8snapshotNtB*_7Content2at
    .text.*_RNvMNtCs*_16shepherd_project3gitNtB*_3Git5query
    .text.*_RNvMNtCs*_16shepherd_project3gitNtB*_3Git7program
    .text.*_RNvMNtCs*_16shepherd_project7projectNtB*_7Project7current
    .text.*_RNvMNtNtCs*_12clap_builder6parser11arg_matcherNtB*_10ArgMatcher10add_val_to
    .text.*_RNvMNtNtCs*_12clap_builder6parser11arg_matcherNtB*_10ArgMatcher21fill_in_global_values
    .text.*_RNvMNtNtCs*_12clap_builder6parser11arg_matcherNtB*_10ArgMatcher6remove
    .text.*_RNvMNtNtCs*_12clap_builder6parser9validatorNtB*_9Validator8validate
    .text.*_RNvMNtNtCs*_14shepherd_stage5linux4planNtB*_7Builder7overlay
    .text.*_RNvMNtNtCs*_14shepherd_stage5linux6keeperNtB*_6Report7receive
    .text.*_RNvMNtNtCs*_16shepherd_confine6others4textNtB*_4Text4read
    .text.*_RNvMNtNtNtCs*_12clap_builder6parser7matches11matched_argNtB*_10MatchedArg13new_val_group
    .text.*_RNvMNtNtNtCs*_3std3sys2fd4unixNtB*_8FileDesc11read_to_end
    .text.*_RNvMNtNtNtNtCs*_3std3sys7process4unix4unixNtNtB*_6common7Command5spawn.*
    .text.*_RNvMNtNtNtNtCs*_6memchr4arch6x86_644avx26memchrNtB*_3One9rfind_raw
    .text.*_RNvMs0_NtCs*_10serde_json5errorNtB*_5Error6syntax
    .text.*_RNvMs0_NtCs*_14shepherd_stage5storeNtB*_5Stage3run
    .text.*_RNvMs0_NtCs*_14shepherd_stage5storeNtB*_5Stage6layout.*
    .text.*_RNvMs0_NtCs*_14shepherd_stage5storeNtB*_5Stage6remove
    .text.*_RNvMs0_NtCs*_14shepherd_stage5storeNtB*_5Stage7is_live
    .text.*_RNvMs0_NtCs*_14shepherd_stage5storeNtB*_5Stage7reserve.*
    .text.*_RNvMs0_NtCs*_14shepherd_stage5storeNtB*_5Stage8is_blank
    .text.*_RNvMs0_NtCs*_14shepherd_stage7processNtB*_4Tail4read
    .text.*_RNvMs0_NtCs*_16shepherd_confine8snapshotNtB*_8Snapshot10refs_since
    .text.*_RNvMs0_NtCs*_16shepherd_confine8snapshotNtB*_8Snapshot11files_since
    .text.*_RNvMs0_NtCs*_16shepherd_confine8snapshotNtB*_8Snapshot4take
    .text.*_RNvMs0_NtCs*_16shepherd_project6ticketNtNtB*_7project7Project10own_ticket
    .text.*_RNvMs0_NtCs*_16shepherd_project6ticketNtNtB*_7project7Project12open_tickets
    .text.*_RNvMs0_NtCs*_16shepherd_project6ticketNtNtB*_7project7Project12spend_ticket
    .text.*_RNvMs0_NtCs*_16shepherd_project6ticketNtNtB*_7project7Project6caller
    .text.*_RNvMs0_NtCs*_16shepherd_project6ticketNtNtB*_7project7Project6ticket
    .text.*_RNvMs0_NtCs*_5shlex5bytesNtB*_6Quoter5quote
    .text.*_RNvMs0_NtNtCs*_12clap_builder4util8flat_mapINtB*_5EntryNtNtB*_2id2IdNtNtNtNtB*_6parser7matches11matched_arg10MatchedArgE9or_insertB*_
    .text.*_RNvMs0_NtNtNtCs*_3std3sys6thread4unixNtB*_6Thread3new
    .text.*_RNvMs0_NtNtNtNtCs*_3std3sys7process4unix6commonNtB*_5Stdio14to_child_stdio
    .text.*_RNvMs16_NtCs*_3std4pathNtB*_4Path11to_path_buf
    .text.*_RNvMs16_NtCs*_3std4pathNtB*_4Path15__with_extension
    .text.*_RNvMs16_NtCs*_3std4pathNtB*_4Path6parent
    .text.*_RNvMs1_Cs*_8clap_lexNtB*_9ParsedArg8to_short
    .text.*_RNvMs1_NtCs*_14shepherd_stage6changeNtB*_5Stamp2at
    .text.*_RNvMs2_NtCs*_3std2fsNtB*_4File15set_permissions
    .text.*_RNvMs2_NtCs*_3std2fsNtB*_4File8metadata
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE10peek_errorCs*_15shepherd_ledger
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE13parse_integerCs*_14shepherd_stage
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE7end_mapCs*_14shepherd_stage
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE7end_seqCs*_14shepherd_stage
    .text.*_RNvMs3_NtCs*_10serde_json2deINtB*_12DeserializerNtNtB*_4read9SliceReadE7end_seqCs*_16shepherd_project
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecINtNtB*_3vec3VecNtNtNtCs*_12clap_builder4util2id2IdEE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtCs*_12clap_builder7mkeymap3KeyE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtCs*_14shepherd_stage5layer5LayerE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtCs*_16shepherd_confine5judge8StandingE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtNtCs*_12clap_builder7builder3arg3ArgE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtNtCs*_12clap_builder7builder9arg_group8ArgGroupE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtNtCs*_14shepherd_stage5linux4plan5MountE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtNtNtCs*_12clap_builder6parser7matches11matched_arg10MatchedArgE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecNtNtNtNtNtCs*_3std12backtrace_rs9symbolize5gimli4mmap4MmapE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecPaE8grow_oneCs*_3std
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecRNtNtCs*_14shepherd_shell3arg3ArgE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecReE8grow_oneCs*_12clap_builder
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecTNtNtNtCs*_3std3ffi6os_str8OsStringB*_EE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecTOhFUKCB*_EuENtNtCs*_3std5alloc6SystemE8grow_oneB*_
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecjE8grow_oneCs*_12clap_builder
    .text.*_RNvMs3_NtCs*_5alloc7raw_vecINtB*_6RawVecjE8grow_oneCs*_14shepherd_stage
    .text.*_RNvMs3_NtNtCs*_12clap_builder7builder7commandNtB*_7Command11__build_self
    .text.*_RNvMs3_NtNtCs*_12clap_builder7builder7commandNtB*_7Command9__do_parse
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerNtNtCs*_3std5alloc6SystemE11finish_growB*_
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecINtB*_11RawVecInnerNtNtCs*_3std5alloc6SystemE14grow_amortizedB*_
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growCs*_12clap_builder.*
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growCs*_14shepherd_stage
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growCs*_16shepherd_confine
    .text.*_RNvMs4_NtCs*_5alloc7raw_vecNtB*_11RawVecInner11finish_growCs*_8shepherd
    .text.*_RNvMs5_NtNtCs*_12clap_builder7builder7commandNtB*_7Command14required_graph
    .text.*_RNvMs5_NtNtCs*_3std2io5errorNtB*_5Error4kind.*
    .text.*_RNvMs6_NtNtNtNtCs*_5alloc11collections5btree3map5entryINtB*_11VacantEntryNtNtCs*_3std4path7PathBufbE12insert_entryCs*_14shepherd_stage
    .text.*_RNvMsC_NtCs*_3std2fsNtB*_8DirEntry8metadata
    .text.*_RNvMsF_NtCs*_3std2fsNtB*_10DirBuilder7__create
    .text.*_RNvMsF_NtCs*_5alloc3vecINtB*_3VecNtNtNtCs*_14shepherd_stage5linux4plan5MountE8push_mutB*_
    .text.*_RNvMsY_NtCs*_3std7processNtB*_5Child16wait_with_output
    .text.*_RNvMs_NtCs*_15shepherd_ledger9decisionsNtNtB*_8database6Ledger15decisions_since
    .text.*_RNvMs_NtCs*_15shepherd_policy5scopeNtB*_5Scope12at_any_depth
    .text.*_RNvMs_NtCs*_16shepherd_confine6cachesNtB*_5Words2of
    .text.*_RNvMs_NtCs*_16shepherd_confine6cachesNtB*_5Words6cleans
    .text.*_RNvMs_NtCs*_16shepherd_confine6cachesNtB*_5Words7removes
    .text.*_RNvMs_NtNtCs*_12clap_builder6parser6parserNtB*_6Parser12add_defaults
    .text.*_RNvMs_NtNtCs*_12clap_builder6parser6parserNtB*_6Parser15parse_opt_value
    .text.*_RNvMs_NtNtCs*_12clap_builder6parser6parserNtB*_6Parser15push_arg_values
    .text.*_RNvMs_NtNtCs*_12clap_builder6parser6parserNtB*_6Parser15resolve_pending
    .text.*_RNvMs_NtNtCs*_12clap_builder6parser6parserNtB*_6Parser16get_matches_with
    .text.*_RNvMs_NtNtCs*_12clap_builder6parser6parserNtB*_6Parser16start_custom_arg
    .text.*_RNvMs_NtNtCs*_12clap_builder6parser6parserNtB*_6Parser19possible_subcommand
    .text.*_RNvMs_NtNtCs*_12clap_builder6parser6parserNtB*_6Parser5react
    .text.*_RNvMs_NtNtCs*_12clap_builder6parser9validatorNtB*_9Conflicts16gather_conflicts
    .text.*_RNvMs_NtNtCs*_12clap_builder7builder14possible_valueNtB*_13PossibleValue7matches
    .text.*_RNvMs_NtNtCs*_14shepherd_stage5linux9namespaceNtB*_5IdMap3new
    .text.*_RNvMs_NtNtCs*_3std6thread9spawnhookNtB*_15ChildSpawnHooks3run
    .text.*_RNvMs_NtNtNtCs*_3std3sys7process3envNtB*_10CommandEnv3set
    .text.*_RNvMs_NtNtNtCs*_3std3sys7process3envNtB*_10CommandEnv6remove
    .text.*_RNvMs_NtNtNtNtCs*_3std3sys7process4unix4unixNtB*_7Process4wait.*
    .text.*_RNvMs_NtNtNtNtCs*_3std3sys7process4unix6commonNtB*_7Command11capture_env
    .text.*_RNvMs_NtNtNtNtCs*_3std3sys7process4unix6commonNtB*_7Command3arg
    .text.*_RNvMs_NtNtNtNtCs*_3std3sys7process4unix6commonNtB*_7Command3cwd
    .text.*_RNvMs_NtNtNtNtCs*_3std3sys7process4unix6commonNtB*_7Command3new
    .text.*_RNvMs_NtNtNtNtCs*_3std3sys7process4unix6commonNtB*_7Command8pre_exec
    .text.*_RNvMs_NtNtNtNtCs*_3std3sys7process4unix6commonNtB*_7Command8setup_io
    .text.*_RNvMsf_NtNtCs*_4core3str4iterINtB*_13SplitInternalcE9next_backCs*_16shepherd_confine
    .text.*_RNvMsi_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8BTreeMapNtNtB*_6string6StringB*_E6insertCs*_16shepherd_confine
    .text.*_RNvMsi_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8BTreeMapNtNtNtCs*_3std3ffi6os_str8OsStringB*_E6insertB*_
    .text.*_RNvMsi_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8BTreeMapNtNtNtCs*_3std3ffi6os_str8OsStringINtNtCs*_4core6option6OptionB*_EE6insertB*_.*
    .text.*_RNvMsk_NtCs*_3std7processNtB*_7Command5spawn
    .text.*_RNvMsn_NtCs*_5alloc4syncINtB*_3ArcDNtNtCs*_4core3any3AnyNtNtB*_6marker4SyncNtB*_4SendEL_E9drop_slowCs*_12clap_builder
    .text.*_RNvMsn_NtCs*_5alloc4syncINtB*_3ArcINtNtNtCs*_3std6thread9lifecycle6PacketINtNtCs*_4core6option6OptionINtNtB*_6result6ResultuNtNtNtB*_2io5error5ErrorEEEE9drop_slowCs*_16shepherd_project
    .text.*_RNvMsn_NtCs*_5alloc4syncINtB*_3ArcNtNtNtCs*_14shepherd_stage5linux9namespace8EntranceE9drop_slowB*_
    .text.*_RNvMsn_NtCs*_5alloc4syncINtB*_3ArcNtNtNtCs*_3std6thread6scoped9ScopeDataE9drop_slowCs*_16shepherd_project
    .text.*_RNvMsn_NtCs*_5alloc4syncINtB*_3ArcNtNtNtCs*_3std6thread6thread5InnerNtNtB*_5alloc6SystemE9drop_slowB*_
    .text.*_RNvMsn_NtCs*_5alloc4syncINtB*_3ArcNtNtNtNtCs*_3std3sys2fs4unix12InnerReadDirE9drop_slowB*_
    .text.*_RNvMsr_NtCs*_3std4pathNtB*_7PathBuf14__set_extension
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterNtNtB*_6string6StringB*_E10dying_nextCs*_16shepherd_confine
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterNtNtCs*_3std4path7PathBufNtNtB*_7set_val9SetValZSTE10dying_nextCs*_16shepherd_confine
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterNtNtCs*_3std4path7PathBufNtNtCs*_16shepherd_confine8snapshot7ContentE10dying_nextB*_
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterNtNtCs*_3std4path7PathBufNtNtCs*_16shepherd_confine8snapshot8SnapshotE10dying_nextB*_
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterNtNtCs*_3std4path7PathBufbE10dying_nextCs*_14shepherd_stage
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterNtNtNtCs*_3std3ffi6os_str8OsStringINtNtCs*_4core6option6OptionB*_EE10dying_nextB*_.*
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterNtNtNtCs*_3std3ffi6os_str8OsStringINtNtCs*_4core6option6OptionB*_EE10dying_nextCs*_14shepherd_stage
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterNtNtNtCs*_3std3ffi6os_str8OsStringINtNtCs*_4core6option6OptionB*_EE10dying_nextCs*_16shepherd_project
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterRNtNtB*_6string6StringNtNtB*_7set_val9SetValZSTE10dying_nextCs*_16shepherd_confine
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterRNtNtCs*_3std4path4PathNtNtB*_7set_val9SetValZSTE10dying_nextCs*_16shepherd_confine
    .text.*_RNvMsz_NtNtNtCs*_5alloc11collections5btree3mapINtB*_8IntoIterTNtNtCs*_15shepherd_ledger4time9TimestampxENtNtB*_9decisions8DecisionE10dying_nextB*_
    .text.*_RNvNtCs*_14shepherd_stage5files11remove_tree
    .text.*_RNvNtCs*_14shepherd_stage5files16write_atomically
    .text.*_RNvNtCs*_14shepherd_stage7process12run_in_place
    .text.*_RNvNtCs*_15shepherd_policy4path12without_dots
    .text.*_RNvNtCs*_16shepherd_confine3run3run
    .text.*_RNvNtCs*_16shepherd_confine3run6staged
    .text.*_RNvNtCs*_16shepherd_confine4held7new_ids
    .text.*_RNvNtCs*_16shepherd_confine5audit3run
    .text.*_RNvNtCs*_16shepherd_confine5audit5doubt
    .text.*_RNvNtCs*_16shepherd_confine6prefix12command_line
    .text.*_RNvNtCs*_16shepherd_confine6settle7recover
    .text.*_RNvNtCs*_16shepherd_confine6shells11users_shell
    .text.*_RNvNtCs*_16shepherd_confine7ignored21untracked_and_ignored
    .text.*_RNvNtCs*_16shepherd_project5paths10is_program
    .text.*_RNvNtCs*_3std3env11current_dir
    .text.*_RNvNtCs*_3std3env7vars_os
    .text.*_RNvNtCs*_3std4path18compare_components
    .text.*_RNvNtCs*_4sha26sha25611compress256
    .text.*_RNvNtCs*_5alloc5boxed14box_new_uninit
    .text.*_RNvNtCs*_8anstream4auto6choice
    .text.*_RNvNtCs*_8anstream5strip9write_fmt
    .text.*_RNvNtNtCs*_10std_detect6detect5cache21detect_and_initialize
    .text.*_RNvNtNtCs*_12clap_builder6parser9validator23gather_direct_conflicts
    .text.*_RNvNtNtCs*_14shepherd_stage5linux4plan6c_path
    .text.*_RNvNtNtCs*_14shepherd_stage5linux6keeper3run
    .text.*_RNvNtNtCs*_16shepherd_confine6others4text7path_of
    .text.*_RNvNtNtCs*_3std3sys2fs11remove_file
    .text.*_RNvNtNtCs*_3std3sys2fs12canonicalize
    .text.*_RNvNtNtCs*_3std3sys2fs14remove_dir_all
    .text.*_RNvNtNtCs*_3std3sys2fs15set_permissions
    .text.*_RNvNtNtCs*_3std3sys2fs6rename
    .text.*_RNvNtNtCs*_3std6thread7current12init_current.*
    .text.*_RNvNtNtCs*_3std6thread9spawnhook15run_spawn_hooks
    .text.*_RNvNtNtCs*_8anstream7adapter5strip10next_bytes.*
    .text.*_RNvNtNtNtCs*_3std3sys2fs4unix12canonicalize.*
    .text.*_RNvNtNtNtCs*_3std3sys4pipe4unix4pipe
    .text.*_RNvNtNtNtCs*_4core9core_arch3x865xsave7__xgetbv
    .text.*_RNvNtNtNtCs*_8shepherd8commands7confine4exec3run
    .text.*_RNvNtNtNtCs*_8shepherd8commands7confine4exec8confined
    .text.*_RNvNtNtNtCs*_8shepherd8commands7confine6routed11find_ticket
    .text.*_RNvNtNtNtCs*_8shepherd8commands7confine6routed6prefix
    .text.*_RNvNtNtNtCs*_8shepherd8commands7confine6routed6redeem
    .text.*_RNvNtNtNtNtCs*_3std3sys12thread_local11destructors10linux_like8register
    .text.*_RNvNtNtNtNtCs*_3std3sys12thread_local5guard3key6enable.*
    .text.*_RNvNtNtNtNtCs*_3std3sys2fs4unix15remove_dir_impl21remove_dir_all_modern.*
    .text.*_RNvNtNtNtNtCs*_3std3sys2fs4unix15remove_dir_impl24remove_dir_all_recursive.*
    .text.*_RNvNtNtNtNtCs*_3std3sys7process4unix6common11read_output
    .text.*_RNvNvMs0_NtNtNtCs*_3std3sys6thread4unixNtB*_6Thread3new12thread_start.*
    .text.*_RNvNvNtCs*_3std2fs14read_to_string5inner
    .text.*_RNvNvNtNtNtCs*_4sha26sha2563x8611shani_cpuid8init_get10init_inner
    .text.*_RNvNvNtNtNtCs*_6memchr4arch6x86_646memchr11memrchr_raw6detect
    .text.*_RNvNvNtNtNtCs*_6memchr4arch6x86_646memchr11memrchr_raw9find_avx2
    .text.*_RNvNvNtNtNtCs*_6memchr4arch6x86_646memchr9count_raw6detect
    .text.*_RNvNvNtNtNtCs*_6memchr4arch6x86_646memchr9count_raw9find_avx2
    .text.*_RNvNvNtNtNtNtCs*_3std3sys12thread_local5guard3key6enable3run
    .text.*_RNvNvNvNtNtNtCs*_4sha26sha2563x8611shani_cpuid8init_get10init_inner11cpuid_count
    .text.*_RNvNvNvNtNtNtCs*_4sha26sha2563x8611shani_cpuid8init_get10init_inner5cpuid
    .text.*_RNvXNtCs*_16shepherd_project6ticketNtB*_8TicketIdNtNtNtCs*_4core3str6traits7FromStr8from_str
    .text.*_RNvXNtCs*_4core3anyNtNtCs*_5alloc6string6StringNtB*_3Any7type_idCs*_12clap_builder
    .text.*_RNvXNtCs*_4core3anyNtNtNtCs*_3std3ffi6os_str8OsStringNtB*_3Any7type_idCs*_12clap_builder
    .text.*_RNvXNtCs*_4core3anyNtNtNtNtCs*_8shepherd8commands7confine4exec7ModeArgNtB*_3Any7type_idB*_
    .text.*_RNvXNtCs*_8clap_lex3extNtNtNtCs*_3std3ffi6os_str5OsStrNtB*_8OsStrExt10split_once
    .text.*_RNvXNtNtCs*_3std6thread9spawnhookNtB*_10SpawnHooksNtNtNtCs*_4core3ops4drop4Drop4drop
    .text.*_RNvXNtNtCs*_4core4iter8adaptersINtB*_12GenericShuntINtNtB*_3map3MapINtNtNtB*_3ops5range5RangejENCNvMs0_NtNtCs*_14shepherd_stage5linux9namespaceNtB*_8Entrance3new0EINtNtB*_6result6ResultNtNtB*_7convert10InfallibleNtNtNtCs*_3std2io5error5ErrorEENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXNtNtCs*_5alloc3vec21spec_from_iter_nestedINtB*_3VecNtNtB*_6string6StringEINtB*_18SpecFromIterNestedB*_INtNtNtNtCs*_12clap_builder6parser7matches11arg_matches6ValuesB*_EE9from_iterCs*_8shepherd
    .text.*_RNvXNtNtCs*_5alloc3vec21spec_from_iter_nestedINtB*_3VecNtNtNtCs*_12clap_builder7builder14possible_value13PossibleValueEINtB*_18SpecFromIterNestedB*_INtNtB*_5boxed3BoxDNtNtNtNtCs*_4core4iter6traits8iterator8Iteratorp4ItemB*_EL_EE9from_iterB*_.*
    .text.*_RNvXNtNtNtCs*_5alloc11collections5btree3mapINtB*_8BTreeMapNtNtCs*_3std4path7PathBufNtNtCs*_16shepherd_confine8snapshot8SnapshotENtNtNtCs*_4core3ops4drop4Drop4dropB*_
    .text.*_RNvXs0_NtNtCs*_4core3str7patternNtB*_12CharSearcherNtB*_15ReverseSearcher15next_match_back.*
    .text.*_RNvXs0_NtNtNtCs*_4core4iter8adapters10filter_mapINtB*_9FilterMapINtNtB*_6filter6FilterINtNtB*_3map3MapINtNtB*_7flatten7FlattenIB*_INtNtB*_6option8IntoIterNtNtCs*_3std2fs7ReadDirEEENCNvMNtCs*_16shepherd_confine8presenceNtB*_8Presence6otherss0_0ENCB*_s1_0ENCB*_0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs0_NtNtNtCs*_4core4iter8adapters10filter_mapINtB*_9FilterMapINtNtB*_7flatten7FlattenIB*_INtNtB*_6result8IntoIterNtNtCs*_3std2fs7ReadDirEEENCNvMs0_NtCs*_16shepherd_project6ticketNtNtB*_7project7Project12open_tickets0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs0_NtNtNtCs*_4core4iter8adapters10filter_mapINtB*_9FilterMapINtNtNtB*_5slice4iter4IterNtNtNtCs*_8shepherd8commands8dispatch9OperationENCNvXso_NtNtCs*_12clap_builder7builder12value_parserINtB*_15EnumValueParserB*_ENtB*_16TypedValueParser15possible_values0ENtNtNtB*_6traits8iterator8Iterator9size_hintB*_
    .text.*_RNvXs0_NtNtNtCs*_4core4iter8adapters10filter_mapINtB*_9FilterMapINtNtNtB*_5slice4iter4IterNtNtNtNtCs*_8shepherd8commands7confine4exec7ModeArgENCNvXso_NtNtCs*_12clap_builder7builder12value_parserINtB*_15EnumValueParserB*_ENtB*_16TypedValueParser15possible_values0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs0_NtNtNtCs*_4core4iter8adapters10filter_mapINtB*_9FilterMapINtNtNtB*_5slice4iter5SplithNCINvNtCs*_15shepherd_ledger5spool4readTxNtNtB*_9decisions8DecisionEE0ENCB*_s_0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs0_NtNtNtCs*_4core4iter8adapters10filter_mapINtB*_9FilterMapINtNtNtB*_5slice4iter5SplithNCNvNtNtCs*_14shepherd_stage5linux6mounts5parses_0ENCB*_0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs0_NtNtNtCs*_4core4iter8adapters10filter_mapINtB*_9FilterMapINtNtNtNtCs*_5alloc11collections5btree3set8IntoIterRNtNtCs*_3std4path4PathENCNvMs0_NtCs*_16shepherd_confine8snapshotNtB*_8Snapshot11files_since0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs0_NtNtNtCs*_4core4iter8adapters3mapINtB*_3MapINtNtB*_5chain5ChainIB*_IB*_INtNtB*_6filter6FilterINtNtNtB*_5slice4iter4IterTNtNtCs*_3std4path7PathBufNtNtCs*_16shepherd_project5seals4SealEENCNvNtCs*_16shepherd_confine5audit7watcheds0_0ENCB*_s1_0EIB*_IB*_INtNtB*_7flatten7FlattenIB*_INtNtB*_6result8IntoIterNtNtB*_2fs7ReadDirEEENCB*_0ENCB*_s_0EEINtNtNtB*_5array4iter8IntoIterB*_Kj2_EENCB*_s2_0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs0_NtNtNtCs*_4core4iter8adapters3mapINtB*_3MapINtNtB*_5chain5ChainINtNtB*_6filter6FilterINtNtB*_6copied6CopiedINtNtNtNtCs*_5alloc11collections5btree3set4IterReEENCNvMNtCs*_16shepherd_confine6cachesNtB*_6Caches9removable0EIB*_INtNtNtB*_5array4iter8IntoIterB*_Kj4_ENCB*_s_0EENCB*_s0_0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs0_NtNtNtCs*_4core4iter8adapters3mapINtB*_3MapINtNtB*_6filter6FilterINtNtNtB*_5slice4iter4IterTNtNtCs*_3std4path7PathBufNtNtCs*_14shepherd_stage6change4TimeEENCNvMNtCs*_16shepherd_confine6cachesNtB*_6Caches7to_opens3_0ENCB*_s4_0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs1_NtCs*_10serde_json3serQINtB*_10SerializerQINtNtCs*_5alloc3vec3VechEENtNtCs*_10serde_core3ser10Serializer13serialize_strCs*_14shepherd_stage
    .text.*_RNvXs1_NtCs*_4core7convertReINtB*_4IntoNtNtNtCs*_12clap_builder7builder10styled_str9StyledStrE4intoB*_
    .text.*_RNvXs1_NtCs*_8anstream4autoINtB*_10AutoStreamNtNtNtCs*_3std2io5stdio6StderrENtB*_5Write9write_fmtCs*_8shepherd
    .text.*_RNvXs1_NtNtNtCs*_4core4iter8adapters6filterINtB*_6FilterINtNtB*_3map3MapINtNtB*_7flatten7FlattenNtNtCs*_3std2fs7ReadDirENCNvMNtCs*_14shepherd_stage5storeNtB*_5Store5sweep0ENCB*_s_0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs1_NtNtNtCs*_4core4iter8adapters6filterINtB*_6FilterINtNtB*_3map3MapINtNtNtNtCs*_5alloc11collections5btree3set8IntoIterRNtNtB*_6string6StringENCNvMs0_NtCs*_16shepherd_confine8snapshotNtB*_8Snapshot10refs_since0ENCB*_s_0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs1_NtNtNtCs*_4core4iter8adapters6filterINtB*_6FilterINtNtNtB*_3str4iter5SplitNCNvMs_NtCs*_16shepherd_confine6cachesNtB*_5Words2of0ENCB*_s_0ENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXs1_NtNtNtCs*_8shepherd8commands7confine4execNtB*_4ArgsNtNtCs*_12clap_builder6derive14FromArgMatches20from_arg_matches_mut
    .text.*_RNvXs1i_NtCs*_4core3fmtRNtNtCs*_15shepherd_policy7verdict7RefusalNtB*_7Display3fmtCs*_8shepherd
    .text.*_RNvXs1i_NtCs*_4core3fmtRNtNtCs*_5alloc6string6StringNtB*_7Display3fmtCs*_8shepherd
    .text.*_RNvXs1i_NtCs*_4core3fmtReNtB*_7Display3fmtCs*_14shepherd_stage.*
    .text.*_RNvXs2_NtNtNtCs*_8shepherd8commands7confine4execNtB*_4ArgsNtNtCs*_12clap_builder6derive4Args12augment_args
    .text.*_RNvXs6_NtNtNtCs*_8shepherd8commands7confine4execNtB*_7ModeArgNtNtCs*_12clap_builder6derive9ValueEnum17to_possible_value
    .text.*_RNvXs7_NtNtCs*_3std2io5errorNtB*_5ErrorNtNtCs*_4core3fmt7Display3fmt
    .text.*_RNvXs9_NtNtNtCs*_4core3fmt3num3implNtB*_7Display3fmt
    .text.*_RNvXsB_NtCs*_15shepherd_policy8identityNtB*_5ActorNtNtCs*_4core3cmp9PartialEq2eq
    .text.*_RNvXsK_NtNtCs*_4core3fmt3numoNtB*_8LowerHex3fmt
    .text.*_RNvXs_NtCs*_14shepherd_stage5storeNtB*_7SweeperNtNtNtCs*_4core3ops4drop4Drop4drop
    .text.*_RNvXs_NtCs*_14shepherd_stage7processNtNtCs*_3std7process5ChildNtB*_7Running11ends_within
    .text.*_RNvXs_NtCs*_14shepherd_stage7processNtNtCs*_3std7process5ChildNtB*_7Running6finish
    .text.*_RNvXs_NtCs*_14shepherd_stage7signalsNtB*_6ShieldNtNtNtCs*_4core3ops4drop4Drop4drop
    .text.*_RNvXs_NtCs*_5shlex5bytesNtB*_5ShlexNtNtNtNtCs*_4core4iter6traits8iterator8Iterator4next
    .text.*_RNvXs_NtCs*_6anyhow5errorNtB*_5ErrorINtNtCs*_4core7convert4FromNtNtCs*_15shepherd_policy7verdict7RefusalE4fromCs*_16shepherd_confine
    .text.*_RNvXs_NtCs*_8anstream3fmtINtB*_7AdapterNCNvNtB*_5strip9write_fmt0ENtNtCs*_4core3fmt5Write9write_strB*_.*
    .text.*_RNvXs_NtNtCs*_5alloc3vec14spec_from_iterINtB*_3VecNtNtNtCs*_3std3ffi6os_str8OsStringEINtB*_12SpecFromIterB*_INtNtB*_9into_iter8IntoIterB*_EE9from_iterCs*_8shepherd
    .text.*_RNvXs_NtNtCs*_5alloc3vec21spec_from_iter_nestedINtB*_3VecNtNtB*_6string6StringEINtB*_18SpecFromIterNestedB*_INtNtNtNtCs*_4core4iter8adapters5chain5ChainINtNtB*_6option8IntoIterB*_EB*_EE9from_iterCs*_16shepherd_confine
    .text.*_RNvXs_NtNtCs*_6rustix2io5errnoNtNtNtNtB*_7backend2io5errno5ErrnoNtNtCs*_4core3fmt7Display3fmt
    .text.*_RNvXs_NtNtNtCs*_4core4iter8adapters4takeINtB*_4TakeINtNtB*_10filter_map9FilterMapINtNtB*_5chain5ChainINtNtB*_7flatten7FlatMapNtNtCs*_3std4path9AncestorsINtNtB*_3map3MapIB*_INtNtNtB*_5array4iter8IntoIterReKj4_EIB*_INtNtNtB*_5slice4iter4IterNtNtCs*_5alloc6string6StringENCNCNvMNtCs*_16shepherd_confine6cachesNtB*_6Caches7to_open00EENCNCB*_s_00ENCB*_s_0EIB*_INtNtNtNtB*_11collections5btree3map4KeysB*_NtB*_5KnownENCB*_s0_0EENCB*_s1_0EENtNtNtB*_6traits8iterator8Iterator4nextB*_
    .text.*_RNvXsa_NtCs*_3std2fsNtB*_4FileNtNtB*_2io4Read11read_to_end
    .text.*_RNvXsa_NtCs*_5alloc3vecINtB*_3VecNtNtCs*_14shepherd_stage5layer5LayerENtNtCs*_4core5clone5Clone5cloneB*_
    .text.*_RNvXsa_NtCs*_5alloc3vecINtB*_3VecNtNtNtCs*_15shepherd_policy5scope4glob4GlobENtNtCs*_4core5clone5Clone5cloneCs*_16shepherd_confine
    .text.*_RNvXsb_NtCs*_5alloc6borrowINtB*_3CoweENtNtCs*_4core3fmt7Display3fmtCs*_14shepherd_stage
    .text.*_RNvXsb_NtNtNtCs*_3std3sys2fs4unixNtB*_7ReadDirNtNtNtNtCs*_4core4iter6traits8iterator8Iterator4next
    .text.*_RNvXsc_NtNtCs*_12clap_builder7builder12value_parserINtB*_15EnumValueParserNtNtNtNtCs*_8shepherd8commands7confine4exec7ModeArgENtB*_14AnyValueParser10parse_ref_B*_
    .text.*_RNvXsc_NtNtCs*_12clap_builder7builder12value_parserINtB*_15EnumValueParserNtNtNtNtCs*_8shepherd8commands7confine4exec7ModeArgENtB*_14AnyValueParser15possible_valuesB*_
    .text.*_RNvXsc_NtNtCs*_12clap_builder7builder12value_parserINtB*_15EnumValueParserNtNtNtNtCs*_8shepherd8commands7confine4exec7ModeArgENtB*_14AnyValueParser7type_idB*_
    .text.*_RNvXsc_NtNtCs*_12clap_builder7builder12value_parserNtB*_17StringValueParserNtB*_14AnyValueParser10parse_ref_B*_.*
    .text.*_RNvXsc_NtNtCs*_12clap_builder7builder12value_parserNtB*_17StringValueParserNtB*_14AnyValueParser15possible_valuesB*_.*
    .text.*_RNvXsc_NtNtCs*_12clap_builder7builder12value_parserNtB*_17StringValueParserNtB*_14AnyValueParser7type_idB*_.*
    .text.*_RNvXsc_NtNtCs*_12clap_builder7builder12value_parserNtB*_19OsStringValueParserNtB*_14AnyValueParser10parse_ref_B*_.*
    .text.*_RNvXsc_NtNtCs*_12clap_builder7builder12value_parserNtB*_19OsStringValueParserNtB*_14AnyValueParser7type_idB*_.*
    .text.*_RNvXsc_NtNtNtCs*_3std3sys2fs4unixNtB*_9DirStreamNtNtNtCs*_4core3ops4drop4Drop4drop
    .text.*_RNvXsd_NtNtNtCs*_4core3fmt3num3impyNtB*_7Display3fmt
    .text.*_RNvXsf_NtCs*_8anstream6streamNtNtNtCs*_3std2io5stdio6StderrNtB*_10IsTerminal11is_terminal.*
    .text.*_RNvXsf_NtNtCs*_12clap_builder7builder12value_parserNtB*_17StringValueParserNtB*_16TypedValueParser5parse
    .text.*_RNvXsi_NtNtNtCs*_4core4iter8adapters7flattenINtB*_13FlattenCompatINtNtNtCs*_5alloc3vec9into_iter8IntoIterINtB*_3VecNtNtNtCs*_12clap_builder4util9any_value8AnyValueEEIB*_B*_EENtNtNtB*_6traits8iterator8Iterator4nextCs*_8shepherd
    .text.*_RNvXsm_NtNtCs*_5alloc11collections9vec_dequeINtNtB*_3vec3VechEINtNtCs*_4core7convert4FromINtB*_8VecDequehEE4fromCs*_14shepherd_stage
    .text.*_RNvXso_NtNtCs*_12clap_builder7builder12value_parserINtB*_15EnumValueParserNtNtNtNtCs*_8shepherd8commands7confine4exec7ModeArgENtB*_16TypedValueParser9parse_refB*_
    .text.*_RNvXss_NtNtCs*_3std2io5stdioNtB*_10StderrLockNtB*_5Write9write_all
    .text.*_RNvXst_NtNtCs*_4core3str7patternReNtB*_7Pattern15is_contained_in.*
    .text.*_RNvXsu_NtNtCs*_4core3fmt3nummNtB*_8LowerHex3fmt
    .text.*_RNvXsv_NtNtCs*_4core3str7patternNtB*_11StrSearcherNtB*_8Searcher10next_match
    .text.*_RNvYNtNtCs*_3std2fs4FileNtNtB*_2io5Write9write_allCs*_14shepherd_stage
    .text.*_RNvYNtNtCs*_3std2fs4FileNtNtB*_2io5Write9write_allCs*_16shepherd_confine
    .text.*__alloc_dir
    .text.*__clone_internal
    .text.*__current_locale_name
    .text.*__dcigettext
    .text.*__fcntl64_nocancel
    .text.*__get_errlist
    .text.*__getdents
    .text.*__libc_dlerror_result_free
    .text.*__libc_thread_freeres
    .text.*__malloc_arena_thread_freeres
    .text.*__malloc_fork_lock_parent
    .text.*__malloc_fork_unlock_parent
    .text.*__nptl_deallocate_stack
    .text.*__nptl_deallocate_tsd
    .text.*__nptl_free_tcb
    .text.*__nptl_stack_list_add
    .text.*__nptl_stack_list_del
    .text.*__nss_database_fork_prepare_parent
    .text.*__pthread_disable_asynccancel
    .text.*__pthread_enable_asynccancel
    .text.*__res_thread_freeres
    .text.*__resolv_context_freeres
    .text.*__run_postfork_handlers
    .text.*__run_prefork_handlers
    .text.*__stpcpy_avx2
    .text.*__xpg_strerror_r
    .text.*_dl_allocate_tls
    .text.*_dl_allocate_tls_init
    .text.*_dl_error_free
    .text.*alloc_new_heap
    .text.*arena_get2
    .text.*chmod
    .text.*clone
    .text.*clone3
    .text.*closedir
    .text.*codeExprOrVector
    .text.*create_thread
    .text.*dcgettext
    .text.*dirfd
    .text.*faccessat
    .text.*fchmod
    .text.*fdopendir
    .text.*fork
    .text.*getcwd
    .text.*gnu_get_libc_version
    .text.*ioctl
    .text.*isatty
    .text.*madvise
    .text.*mkdir
    .text.*new_heap
    .text.*openat
    .text.*pipe2
    .text.*pthread_attr_getguardsize
    .text.*pthread_attr_setstacksize
    .text.*pthread_create
    .text.*pthread_detach
    .text.*pthread_key_create
    .text.*pthread_key_delete
    .text.*pthread_rwlock_rdlock
    .text.*pthread_rwlock_unlock
    .text.*pthread_setspecific
    .text.*readdir
    .text.*realpath
    .text.*recv
    .text.*rename
    .text.*socketpair
    .text.*sqlite3_bind_int64
    .text.*start_thread
    .text.*strerror_r
    .text.*systrim.*
    .text.*tcgetattr
    .text.*tfind
    .text.*unlink
    .text.*unlinkat
    .text.*updateRangeAffinityStr
    .text.*wait4
    .text.*waitpid
  ) }
}
INSERT BEFORE .text;
