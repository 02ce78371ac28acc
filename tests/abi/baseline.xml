<abi-corpus version='2.1' architecture='elf-amd-x86_64'>
  <elf-function-symbols>
    <elf-symbol name='InitCUDA' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='freeDevMem' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='freeHostMem' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_abi_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_blocks_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_blocks_describe' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_blocks_diff' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_blocks_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_blocks_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_blocks_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_blocks_search_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_blocks_search_file' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_blocks_sign_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_blocks_sign_path' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_blocks_unreadable' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_blocks_update' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_cluster_assign' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_cluster_centres' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_cluster_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_cluster_describe' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_cluster_finish_pass' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_cluster_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_cluster_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_cluster_merge' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_cluster_push' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_cluster_push_again' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_cluster_refine' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_cluster_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_attach' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_circular_mean' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_deposit' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_directions' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_directions_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_sample' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_set' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_set_rates' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_statistics' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_step' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_step_all' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_window_mean' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_field_write' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_gpu_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_gpu_describe' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_lac_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_lac_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_lac_explain' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_lac_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_lac_predict' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_lac_tune' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_last_device' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_last_error' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_last_why_no_gpu' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_nqueens_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_nqueens_list' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_streamcluster_gain_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_streamcluster_gain_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_streamcluster_gain_try' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_streamcluster_local_search' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_streamcluster_result_centres' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_streamcluster_result_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_streamcluster_result_write' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_streamcluster_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_streamcluster_run_generated' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_cross_validate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_data_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_data_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_data_rows' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_evaluator_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_evaluator_init' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_evaluator_predict' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_evaluator_predict_row' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_grid_search' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_kernel_all_products' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_kernel_diagonal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_kernel_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_kernel_init' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_kernel_product' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_kernel_value' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_last_warnings' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_model_describe' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_model_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_model_from_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_model_from_vectors' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_model_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_model_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_model_to_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_model_vectors' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_params_init' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_svm_train' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kw_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='localSearch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='pgain' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='solve_nqueen' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='solve_nqueen_cuda' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='solve_nqueen_mcpu' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='streamCluster' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <elf-variable-symbols>
    <elf-symbol name='the_KW_ABI_VERSION' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_BLOCKS_RETRY' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_BLOCKS_STOP' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_FIELD_CLAMP' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_FIELD_KEEP' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_FIELD_MAXIMUM' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_FIELD_MINIMUM' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_FIELD_SINK' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_FIELD_SOBEL' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_FIELD_TORUS' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_LAC_AVERAGE' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_LAC_SUM' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_CHI2' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_C_SVC' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_EPSILON_SVR' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_EXP_CHI2' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_LINEAR' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_NCHI2' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_NU_SVC' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_NU_SVR' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_ONE_AGAINST_ONE' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_ONE_AGAINST_REST' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_ONE_CLASS' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_POLYNOMIAL' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_PRECOMPUTED' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_RBF' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='the_KW_SVM_SIGMOID' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='abi.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2048' id='d1617432'>
      <subrange length='256' type-id='f0981eeb' id='36e5b9fa'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='kw_status' id='d59012c1'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='KW_OK' value='0'/>
      <enumerator name='KW_INVALID_ARGUMENT' value='1'/>
      <enumerator name='KW_INVALID_DATA' value='2'/>
      <enumerator name='KW_IO' value='3'/>
      <enumerator name='KW_OUT_OF_MEMORY' value='4'/>
      <enumerator name='KW_NO_DEVICE' value='5'/>
      <enumerator name='KW_DEVICE' value='6'/>
      <enumerator name='KW_CANCELLED' value='7'/>
      <enumerator name='KW_LIMIT' value='8'/>
      <enumerator name='KW_INTERNAL' value='9'/>
    </enum-decl>
    <enum-decl name='of_KW_ABI_VERSION' id='97a4ab02'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_ABI_VERSION' value='1'/>
    </enum-decl>
    <enum-decl name='of_KW_BLOCKS_RETRY' id='72dc656a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_BLOCKS_RETRY' value='-1'/>
    </enum-decl>
    <enum-decl name='of_KW_BLOCKS_STOP' id='7bd8b090'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_BLOCKS_STOP' value='-2'/>
    </enum-decl>
    <enum-decl name='of_KW_FIELD_CLAMP' id='c39d987b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_FIELD_CLAMP' value='1'/>
    </enum-decl>
    <enum-decl name='of_KW_FIELD_KEEP' id='da71b425'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_FIELD_KEEP' value='2'/>
    </enum-decl>
    <enum-decl name='of_KW_FIELD_MAXIMUM' id='a335208a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_FIELD_MAXIMUM' value='0'/>
    </enum-decl>
    <enum-decl name='of_KW_FIELD_MINIMUM' id='8c4b9500'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_FIELD_MINIMUM' value='1'/>
    </enum-decl>
    <enum-decl name='of_KW_FIELD_SINK' id='7ba6999f'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_FIELD_SINK' value='3'/>
    </enum-decl>
    <enum-decl name='of_KW_FIELD_SOBEL' id='dec512ed'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_FIELD_SOBEL' value='2'/>
    </enum-decl>
    <enum-decl name='of_KW_FIELD_TORUS' id='23bae2e1'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_FIELD_TORUS' value='0'/>
    </enum-decl>
    <enum-decl name='of_KW_LAC_AVERAGE' id='5f0c2c3b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_LAC_AVERAGE' value='0'/>
    </enum-decl>
    <enum-decl name='of_KW_LAC_SUM' id='76ee8d8f'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_LAC_SUM' value='1'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_CHI2' id='1767cff4'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_CHI2' value='5'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_C_SVC' id='7805e0a4'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_C_SVC' value='0'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_EPSILON_SVR' id='ebf25aac'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_EPSILON_SVR' value='3'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_EXP_CHI2' id='582bf3a4'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_EXP_CHI2' value='7'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_LINEAR' id='246b64f9'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_LINEAR' value='0'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_NCHI2' id='c944be76'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_NCHI2' value='6'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_NU_SVC' id='b2e57a48'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_NU_SVC' value='1'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_NU_SVR' id='a3e562ab'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_NU_SVR' value='4'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_ONE_AGAINST_ONE' id='53bc7713'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_ONE_AGAINST_ONE' value='0'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_ONE_AGAINST_REST' id='def82d4b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_ONE_AGAINST_REST' value='1'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_ONE_CLASS' id='4c659bdb'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_ONE_CLASS' value='2'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_POLYNOMIAL' id='fd315006'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_POLYNOMIAL' value='1'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_PRECOMPUTED' id='1454ec2e'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_PRECOMPUTED' value='4'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_RBF' id='a8476c5e'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_RBF' value='2'/>
    </enum-decl>
    <enum-decl name='of_KW_SVM_SIGMOID' id='b159d940'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='is_KW_SVM_SIGMOID' value='3'/>
    </enum-decl>
    <type-decl name='float' size-in-bits='32' id='a6c45d85'/>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <type-decl name='long long int' size-in-bits='64' id='95e97e60'/>
    <class-decl name='kw_block' size-in-bits='544' is-struct='yes' visibility='default' id='fa5fa2d1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='weak' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='hash' type-id='b4ced8f2' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_blocks_file' size-in-bits='448' is-struct='yes' visibility='default' id='856603b5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='block_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='hash' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='block_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='blocks' type-id='b34407da' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_cluster_info' size-in-bits='256' is-struct='yes' visibility='default' id='74c817c3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='dim' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='k_max' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='rows' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_cluster_options' size-in-bits='384' is-struct='yes' visibility='default' id='d5c215f3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='dim' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='k' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='k_max' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='seed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='summary_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_field_options' size-in-bits='320' is-struct='yes' visibility='default' id='34aedf11'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='width' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='height' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='edges' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='neighbours' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='walls' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_gpu_info' size-in-bits='2304' is-struct='yes' visibility='default' id='6e3bf9b7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='memory_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='multiprocessors' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='compute_major' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2272'>
        <var-decl name='compute_minor' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_lac_params' size-in-bits='320' is-struct='yes' visibility='default' id='0c0a6047'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='max_items' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='min_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='score' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='min_support' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='min_conf' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_nqueens_options' size-in-bits='512' is-struct='yes' visibility='default' id='c612e8e8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='distinct' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='given_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='given' type-id='28eca4aa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='shard' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='shards' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='checkpoint' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='devices' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_point' size-in-bits='256' is-struct='yes' visibility='default' id='685e6296'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='weight' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='coord' type-id='361f7a7d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='assign' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cost' type-id='a6c45d85' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_point_stream' size-in-bits='256' is-struct='yes' visibility='default' id='a1597303'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='read' type-id='1000a2a4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='failed' type-id='b9b212f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='at_end' type-id='b9b212f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_points' size-in-bits='192' is-struct='yes' visibility='default' id='3195ae7f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='num' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='dim' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='p' type-id='ef47c23c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_run' size-in-bits='384' is-struct='yes' visibility='default' id='f2106a55'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='device' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='threads' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='memory_limit' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='progress' type-id='0d8d1dc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_square' size-in-bits='64' is-struct='yes' visibility='default' id='677a561f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='row' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='column' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_streamcluster_centres' size-in-bits='384' is-struct='yes' visibility='default' id='5d721b65'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='dim' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ids' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='weights' type-id='bc47ccdc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='coordinates' type-id='bc47ccdc' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_streamcluster_options' size-in-bits='448' is-struct='yes' visibility='default' id='1db13fd3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kmin' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='kmax' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='dim' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='chunksize' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='centersize' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='seed' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_svm_grid' size-in-bits='448' is-struct='yes' visibility='default' id='da58c869'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='c_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='cs' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='gamma_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='gammas' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='folds' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='title' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_svm_kernel_params' size-in-bits='256' is-struct='yes' visibility='default' id='03928a9b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kernel' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='degree' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='gamma' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='coef0' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_svm_model_info' size-in-bits='1216' is-struct='yes' visibility='default' id='3e144643'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='task' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='kernel' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='degree' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='multiclass' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='gamma' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='coef0' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='class_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='labels' type-id='1f526493' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='class_sizes' type-id='ee21e71c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='decision_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='rho' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='probability_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='laplace_scale' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='vector_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='coefficient_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='coefficients' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='training_rows' type-id='ee21e71c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='objective' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='iterations' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='reached_limit' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_svm_params' size-in-bits='1024' is-struct='yes' visibility='default' id='5482982b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='task' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='kernel' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='degree' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='multiclass' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='shrinking' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='probability' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='gamma' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='coef0' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='c' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='nu' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='epsilon' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='tolerance' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='class_weight_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='class_weight_labels' type-id='1f526493' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='class_weights' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='cache_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='max_iterations' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='seed' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_svm_row' size-in-bits='384' is-struct='yes' visibility='default' id='9cd380a3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='indices' type-id='a6798dcc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='index_base' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='values_f32' type-id='bc47ccdc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='values_f64' type-id='a6370261' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_svm_rows' size-in-bits='640' is-struct='yes' visibility='default' id='b0f3c770'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='columns' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='offsets' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='indices' type-id='a6798dcc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='index_base' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='values_f32' type-id='bc47ccdc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='values_f64' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='labels' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='weights' type-id='a6370261' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='kw_svm_score' size-in-bits='320' is-struct='yes' visibility='default' id='6f8c299d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='accuracy' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='mean_squared_error' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='squared_correlation' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='reached_limit' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='kw_fetch_fn' type-id='e069d177' id='7c152172'/>
    <typedef-decl name='kw_point_stream' type-id='a1597303' id='c11ccf3c'/>
    <typedef-decl name='kw_points' type-id='3195ae7f' id='0e75e5a0'/>
    <typedef-decl name='kw_progress_fn' type-id='ddd48218' id='0d8d1dc1'/>
    <typedef-decl name='kw_rule_fn' type-id='b7d2affb' id='7d105472'/>
    <typedef-decl name='kw_solution_fn' type-id='35173ee3' id='7a724791'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='512' id='b4ced8f2'>
      <subrange length='64' type-id='f0981eeb' id='b10be967'/>
    </array-type-def>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <pointer-type-def type-id='e2788b17' size-in-bits='64' id='35173ee3'/>
    <pointer-type-def type-id='42fcfce6' size-in-bits='64' id='ddd48218'/>
    <pointer-type-def type-id='c894953d' size-in-bits='64' id='d8e6b335'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <pointer-type-def type-id='26a90f95' size-in-bits='64' id='9b23c9ad'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <pointer-type-def type-id='80f4b756' size-in-bits='64' id='7d3cd834'/>
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491'/>
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261'/>
    <qualified-type-def type-id='a6c45d85' const='yes' id='73f3791e'/>
    <pointer-type-def type-id='73f3791e' size-in-bits='64' id='bc47ccdc'/>
    <qualified-type-def type-id='3ff5601b' const='yes' id='922df12b'/>
    <pointer-type-def type-id='922df12b' size-in-bits='64' id='1f526493'/>
    <qualified-type-def type-id='fa5fa2d1' const='yes' id='871ea8d4'/>
    <pointer-type-def type-id='871ea8d4' size-in-bits='64' id='b34407da'/>
    <qualified-type-def type-id='39c879ce' const='yes' id='8bd2c007'/>
    <pointer-type-def type-id='8bd2c007' size-in-bits='64' id='49c486d7'/>
    <qualified-type-def type-id='d5c215f3' const='yes' id='bac8545a'/>
    <pointer-type-def type-id='bac8545a' size-in-bits='64' id='795cec50'/>
    <qualified-type-def type-id='34aedf11' const='yes' id='b93304a0'/>
    <pointer-type-def type-id='b93304a0' size-in-bits='64' id='1550253e'/>
    <qualified-type-def type-id='0c0a6047' const='yes' id='cd79a40c'/>
    <pointer-type-def type-id='cd79a40c' size-in-bits='64' id='9c7d67d2'/>
    <qualified-type-def type-id='c612e8e8' const='yes' id='de67b845'/>
    <pointer-type-def type-id='de67b845' size-in-bits='64' id='8c4756bd'/>
    <qualified-type-def type-id='a1597303' const='yes' id='2ff67f6c'/>
    <qualified-type-def type-id='c11ccf3c' const='yes' id='2ff67f6d'/>
    <pointer-type-def type-id='2ff67f6c' size-in-bits='64' id='c70a5b32'/>
    <pointer-type-def type-id='2ff67f6d' size-in-bits='64' id='c70a5b33'/>
    <qualified-type-def type-id='f2106a55' const='yes' id='7979cd9c'/>
    <pointer-type-def type-id='7979cd9c' size-in-bits='64' id='f0bed582'/>
    <qualified-type-def type-id='677a561f' const='yes' id='2c9cdac4'/>
    <pointer-type-def type-id='2c9cdac4' size-in-bits='64' id='28eca4aa'/>
    <qualified-type-def type-id='1db13fd3' const='yes' id='0e38a0c2'/>
    <pointer-type-def type-id='0e38a0c2' size-in-bits='64' id='4b254d38'/>
    <qualified-type-def type-id='2869ac3e' const='yes' id='c643b8e5'/>
    <pointer-type-def type-id='c643b8e5' size-in-bits='64' id='eb9beddd'/>
    <qualified-type-def type-id='6f73cfcd' const='yes' id='c429c94e'/>
    <pointer-type-def type-id='c429c94e' size-in-bits='64' id='31c8086c'/>
    <qualified-type-def type-id='7eceee72' const='yes' id='5f53c827'/>
    <pointer-type-def type-id='5f53c827' size-in-bits='64' id='1de3ec77'/>
    <qualified-type-def type-id='da58c869' const='yes' id='848095b6'/>
    <pointer-type-def type-id='848095b6' size-in-bits='64' id='326b8494'/>
    <qualified-type-def type-id='f33a5db0' const='yes' id='aeb3bc67'/>
    <pointer-type-def type-id='aeb3bc67' size-in-bits='64' id='51f16d37'/>
    <qualified-type-def type-id='03928a9b' const='yes' id='7ffcfd3e'/>
    <pointer-type-def type-id='7ffcfd3e' size-in-bits='64' id='8f42667c'/>
    <qualified-type-def type-id='75f7fe42' const='yes' id='f70aa77b'/>
    <pointer-type-def type-id='f70aa77b' size-in-bits='64' id='36c56483'/>
    <qualified-type-def type-id='5482982b' const='yes' id='67e4b314'/>
    <pointer-type-def type-id='67e4b314' size-in-bits='64' id='cb062a9a'/>
    <qualified-type-def type-id='9cd380a3' const='yes' id='47ba81c2'/>
    <pointer-type-def type-id='47ba81c2' size-in-bits='64' id='d29a8038'/>
    <qualified-type-def type-id='b0f3c770' const='yes' id='9b9a29a3'/>
    <pointer-type-def type-id='9b9a29a3' size-in-bits='64' id='7caf62ab'/>
    <qualified-type-def type-id='b59d7dce' const='yes' id='d0fa5dde'/>
    <pointer-type-def type-id='d0fa5dde' size-in-bits='64' id='ee21e71c'/>
    <qualified-type-def type-id='8f92235e' const='yes' id='b9930aae'/>
    <pointer-type-def type-id='b9930aae' size-in-bits='64' id='a6798dcc'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <qualified-type-def type-id='b96825af' const='yes' id='2b61797f'/>
    <pointer-type-def type-id='2b61797f' size-in-bits='64' id='9f7200cf'/>
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286'/>
    <pointer-type-def type-id='a6c45d85' size-in-bits='64' id='361f7a7d'/>
    <pointer-type-def type-id='9efbfb11' size-in-bits='64' id='b9b212f5'/>
    <pointer-type-def type-id='95e97e5e' size-in-bits='64' id='7292109c'/>
    <pointer-type-def type-id='3ff5601b' size-in-bits='64' id='4aafb922'/>
    <pointer-type-def type-id='9da381c4' size-in-bits='64' id='cb785ebf'/>
    <pointer-type-def type-id='856603b5' size-in-bits='64' id='d122d5a5'/>
    <pointer-type-def type-id='39c879ce' size-in-bits='64' id='35eeab74'/>
    <pointer-type-def type-id='35eeab74' size-in-bits='64' id='44b7c4fa'/>
    <pointer-type-def type-id='5f994ec2' size-in-bits='64' id='29267620'/>
    <pointer-type-def type-id='29267620' size-in-bits='64' id='d18bd1be'/>
    <pointer-type-def type-id='74c817c3' size-in-bits='64' id='01e8cc03'/>
    <pointer-type-def type-id='8d785cec' size-in-bits='64' id='6fd30aaa'/>
    <qualified-type-def type-id='6fd30aaa' const='yes' id='4fa4b5f5'/>
    <pointer-type-def type-id='4fa4b5f5' size-in-bits='64' id='3f4a4e0d'/>
    <pointer-type-def type-id='6fd30aaa' size-in-bits='64' id='89398780'/>
    <pointer-type-def type-id='6e3bf9b7' size-in-bits='64' id='93a5916f'/>
    <pointer-type-def type-id='6f3a6174' size-in-bits='64' id='00025442'/>
    <pointer-type-def type-id='00025442' size-in-bits='64' id='6baadfb8'/>
    <pointer-type-def type-id='0c0a6047' size-in-bits='64' id='d70dbcaf'/>
    <pointer-type-def type-id='685e6296' size-in-bits='64' id='ef47c23c'/>
    <pointer-type-def type-id='3195ae7f' size-in-bits='64' id='4546a867'/>
    <pointer-type-def type-id='0e75e5a0' size-in-bits='64' id='4546a868'/>
    <pointer-type-def type-id='5d721b65' size-in-bits='64' id='02e53135'/>
    <pointer-type-def type-id='d0b777e0' size-in-bits='64' id='b20d6296'/>
    <pointer-type-def type-id='b20d6296' size-in-bits='64' id='07126df4'/>
    <pointer-type-def type-id='2869ac3e' size-in-bits='64' id='bb1a70c4'/>
    <pointer-type-def type-id='bb1a70c4' size-in-bits='64' id='789fc6aa'/>
    <pointer-type-def type-id='6f73cfcd' size-in-bits='64' id='2b0adb2d'/>
    <pointer-type-def type-id='2b0adb2d' size-in-bits='64' id='c916cc05'/>
    <pointer-type-def type-id='7eceee72' size-in-bits='64' id='b45250e0'/>
    <pointer-type-def type-id='b45250e0' size-in-bits='64' id='a7952dfe'/>
    <pointer-type-def type-id='f33a5db0' size-in-bits='64' id='89d52286'/>
    <pointer-type-def type-id='89d52286' size-in-bits='64' id='a68594c4'/>
    <pointer-type-def type-id='75f7fe42' size-in-bits='64' id='03e24e20'/>
    <pointer-type-def type-id='03e24e20' size-in-bits='64' id='2740d9be'/>
    <pointer-type-def type-id='3e144643' size-in-bits='64' id='9fe65403'/>
    <pointer-type-def type-id='5482982b' size-in-bits='64' id='905ca98b'/>
    <pointer-type-def type-id='b0f3c770' size-in-bits='64' id='c28791c6'/>
    <pointer-type-def type-id='6f8c299d' size-in-bits='64' id='e4e39efd'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <pointer-type-def type-id='60db3e13' size-in-bits='64' id='e069d177'/>
    <pointer-type-def type-id='c664a95a' size-in-bits='64' id='1000a2a4'/>
    <pointer-type-def type-id='8f92235e' size-in-bits='64' id='90421557'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='b96825af' size-in-bits='64' id='ae3e8ca6'/>
    <pointer-type-def type-id='ae3e8ca6' size-in-bits='64' id='d8774064'/>
    <pointer-type-def type-id='496e1fbf' size-in-bits='64' id='b7d2affb'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <class-decl name='kw_blocks_manifest' is-struct='yes' visibility='default' is-declaration-only='yes' id='39c879ce'/>
    <class-decl name='kw_cluster' is-struct='yes' visibility='default' is-declaration-only='yes' id='5f994ec2'/>
    <class-decl name='kw_field' is-struct='yes' visibility='default' is-declaration-only='yes' id='8d785cec'/>
    <class-decl name='kw_lac' is-struct='yes' visibility='default' is-declaration-only='yes' id='6f3a6174'/>
    <class-decl name='kw_streamcluster_gain' is-struct='yes' visibility='default' is-declaration-only='yes' id='d0b777e0'/>
    <class-decl name='kw_streamcluster_result' is-struct='yes' visibility='default' is-declaration-only='yes' id='2869ac3e'/>
    <class-decl name='kw_svm_data' is-struct='yes' visibility='default' is-declaration-only='yes' id='6f73cfcd'/>
    <class-decl name='kw_svm_evaluator' is-struct='yes' visibility='default' is-declaration-only='yes' id='7eceee72'/>
    <class-decl name='kw_svm_kernel' is-struct='yes' visibility='default' is-declaration-only='yes' id='f33a5db0'/>
    <class-decl name='kw_svm_model' is-struct='yes' visibility='default' is-declaration-only='yes' id='75f7fe42'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='kw_blocks_sign_bytes' mangled-name='kw_blocks_sign_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_blocks_sign_bytes'>
      <parameter type-id='9f7200cf' name='bytes'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='b59d7dce' name='block_size'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='44b7c4fa' name='manifest'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_blocks_sign_path' mangled-name='kw_blocks_sign_path' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_blocks_sign_path'>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='b59d7dce' name='block_size'/>
      <parameter type-id='80f4b756' name='pattern'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='44b7c4fa' name='manifest'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_blocks_load' mangled-name='kw_blocks_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_blocks_load'>
      <parameter type-id='9f7200cf' name='bytes'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='44b7c4fa' name='manifest'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_blocks_save' mangled-name='kw_blocks_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_blocks_save'>
      <parameter type-id='49c486d7' name='manifest'/>
      <parameter type-id='d8774064' name='bytes'/>
      <parameter type-id='78c01427' name='length'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_blocks_count' mangled-name='kw_blocks_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_blocks_count'>
      <parameter type-id='49c486d7' name='manifest'/>
      <parameter type-id='78c01427' name='files'/>
      <parameter type-id='78c01427' name='unreadable'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_blocks_describe' mangled-name='kw_blocks_describe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_blocks_describe'>
      <parameter type-id='49c486d7' name='manifest'/>
      <parameter type-id='b59d7dce' name='index'/>
      <parameter type-id='d122d5a5' name='file'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_blocks_unreadable' mangled-name='kw_blocks_unreadable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_blocks_unreadable'>
      <parameter type-id='49c486d7' name='manifest'/>
      <parameter type-id='b59d7dce' name='index'/>
      <parameter type-id='7d3cd834' name='message'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_blocks_diff' mangled-name='kw_blocks_diff' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_blocks_diff'>
      <parameter type-id='49c486d7' name='a'/>
      <parameter type-id='b59d7dce' name='a_index'/>
      <parameter type-id='49c486d7' name='b'/>
      <parameter type-id='b59d7dce' name='b_index'/>
      <parameter type-id='cb785ebf' name='blocks'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_blocks_search_bytes' mangled-name='kw_blocks_search_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_blocks_search_bytes'>
      <parameter type-id='49c486d7' name='manifest'/>
      <parameter type-id='b59d7dce' name='index'/>
      <parameter type-id='9f7200cf' name='bytes'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='cb785ebf' name='offsets'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_blocks_search_file' mangled-name='kw_blocks_search_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_blocks_search_file'>
      <parameter type-id='49c486d7' name='manifest'/>
      <parameter type-id='b59d7dce' name='index'/>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='cb785ebf' name='offsets'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_blocks_update' mangled-name='kw_blocks_update' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_blocks_update'>
      <parameter type-id='49c486d7' name='manifest'/>
      <parameter type-id='80f4b756' name='destination'/>
      <parameter type-id='7c152172' name='fetch'/>
      <parameter type-id='eaa32e2f' name='user'/>
      <parameter type-id='b59d7dce' name='jobs'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='5d6479ae' name='fetched'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_blocks_free' mangled-name='kw_blocks_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_blocks_free'>
      <parameter type-id='35eeab74' name='manifest'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kw_cluster_create' mangled-name='kw_cluster_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_cluster_create'>
      <parameter type-id='795cec50' name='options'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='d18bd1be' name='clusterer'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_cluster_load' mangled-name='kw_cluster_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_cluster_load'>
      <parameter type-id='9f7200cf' name='bytes'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='d18bd1be' name='clusterer'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_cluster_describe' mangled-name='kw_cluster_describe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_cluster_describe'>
      <parameter type-id='29267620' name='clusterer'/>
      <parameter type-id='01e8cc03' name='info'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_cluster_push' mangled-name='kw_cluster_push' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_cluster_push'>
      <parameter type-id='29267620' name='clusterer'/>
      <parameter type-id='bc47ccdc' name='points'/>
      <parameter type-id='a6370261' name='weights'/>
      <parameter type-id='b59d7dce' name='rows'/>
      <parameter type-id='f0bed582' name='run'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_cluster_centres' mangled-name='kw_cluster_centres' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_cluster_centres'>
      <parameter type-id='29267620' name='clusterer'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='b59d7dce' name='capacity'/>
      <parameter type-id='78c01427' name='k'/>
      <parameter type-id='361f7a7d' name='centres'/>
      <parameter type-id='7408d286' name='weights'/>
      <parameter type-id='5d6479ae' name='representatives'/>
      <parameter type-id='7408d286' name='cost'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_cluster_assign' mangled-name='kw_cluster_assign' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_cluster_assign'>
      <parameter type-id='29267620' name='clusterer'/>
      <parameter type-id='bc47ccdc' name='points'/>
      <parameter type-id='b59d7dce' name='rows'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='90421557' name='labels'/>
      <parameter type-id='361f7a7d' name='distances'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_cluster_refine' mangled-name='kw_cluster_refine' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_cluster_refine'>
      <parameter type-id='29267620' name='clusterer'/>
      <parameter type-id='bc47ccdc' name='points'/>
      <parameter type-id='a6370261' name='weights'/>
      <parameter type-id='b59d7dce' name='rows'/>
      <parameter type-id='b59d7dce' name='most_passes'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='78c01427' name='passes'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_cluster_push_again' mangled-name='kw_cluster_push_again' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_cluster_push_again'>
      <parameter type-id='29267620' name='clusterer'/>
      <parameter type-id='bc47ccdc' name='points'/>
      <parameter type-id='a6370261' name='weights'/>
      <parameter type-id='b59d7dce' name='rows'/>
      <parameter type-id='f0bed582' name='run'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_cluster_finish_pass' mangled-name='kw_cluster_finish_pass' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_cluster_finish_pass'>
      <parameter type-id='29267620' name='clusterer'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='7408d286' name='saving'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_cluster_save' mangled-name='kw_cluster_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_cluster_save'>
      <parameter type-id='29267620' name='clusterer'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='d8774064' name='bytes'/>
      <parameter type-id='78c01427' name='length'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_cluster_merge' mangled-name='kw_cluster_merge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_cluster_merge'>
      <parameter type-id='29267620' name='clusterer'/>
      <parameter type-id='9f7200cf' name='bytes'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='f0bed582' name='run'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_cluster_free' mangled-name='kw_cluster_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_cluster_free'>
      <parameter type-id='29267620' name='clusterer'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kw_gpu_count' mangled-name='kw_gpu_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_gpu_count'>
      <parameter type-id='78c01427' name='count'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_gpu_describe' mangled-name='kw_gpu_describe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_gpu_describe'>
      <parameter type-id='b59d7dce' name='index'/>
      <parameter type-id='93a5916f' name='info'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_last_device' mangled-name='kw_last_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_last_device'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='kw_last_why_no_gpu' mangled-name='kw_last_why_no_gpu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_last_why_no_gpu'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='kw_field_create' mangled-name='kw_field_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_create'>
      <parameter type-id='1550253e' name='options'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='89398780' name='field'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_set_rates' mangled-name='kw_field_set_rates' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_set_rates'>
      <parameter type-id='6fd30aaa' name='field'/>
      <parameter type-id='a6c45d85' name='diffusion'/>
      <parameter type-id='a6c45d85' name='evaporation'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_step' mangled-name='kw_field_step' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_step'>
      <parameter type-id='6fd30aaa' name='field'/>
      <parameter type-id='9c313c2d' name='steps'/>
      <parameter type-id='f0bed582' name='run'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_step_all' mangled-name='kw_field_step_all' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_step_all'>
      <parameter type-id='3f4a4e0d' name='fields'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='9c313c2d' name='steps'/>
      <parameter type-id='f0bed582' name='run'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_write' mangled-name='kw_field_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_write'>
      <parameter type-id='6fd30aaa' name='field'/>
      <parameter type-id='bc47ccdc' name='values'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_read' mangled-name='kw_field_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_read'>
      <parameter type-id='6fd30aaa' name='field'/>
      <parameter type-id='361f7a7d' name='values'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_attach' mangled-name='kw_field_attach' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_attach'>
      <parameter type-id='6fd30aaa' name='field'/>
      <parameter type-id='361f7a7d' name='cells'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_deposit' mangled-name='kw_field_deposit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_deposit'>
      <parameter type-id='6fd30aaa' name='field'/>
      <parameter type-id='1f526493' name='xs'/>
      <parameter type-id='1f526493' name='ys'/>
      <parameter type-id='bc47ccdc' name='amounts'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_set' mangled-name='kw_field_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_set'>
      <parameter type-id='6fd30aaa' name='field'/>
      <parameter type-id='1f526493' name='xs'/>
      <parameter type-id='1f526493' name='ys'/>
      <parameter type-id='bc47ccdc' name='values'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_sample' mangled-name='kw_field_sample' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_sample'>
      <parameter type-id='6fd30aaa' name='field'/>
      <parameter type-id='1f526493' name='xs'/>
      <parameter type-id='1f526493' name='ys'/>
      <parameter type-id='361f7a7d' name='values'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_directions_at' mangled-name='kw_field_directions_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_directions_at'>
      <parameter type-id='6fd30aaa' name='field'/>
      <parameter type-id='3ff5601b' name='kind'/>
      <parameter type-id='1f526493' name='xs'/>
      <parameter type-id='1f526493' name='ys'/>
      <parameter type-id='4aafb922' name='degrees'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_directions' mangled-name='kw_field_directions' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_directions'>
      <parameter type-id='6fd30aaa' name='field'/>
      <parameter type-id='3ff5601b' name='kind'/>
      <parameter type-id='4aafb922' name='degrees'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_window_mean' mangled-name='kw_field_window_mean' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_window_mean'>
      <parameter type-id='6fd30aaa' name='field'/>
      <parameter type-id='b59d7dce' name='radius'/>
      <parameter type-id='361f7a7d' name='means'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_circular_mean' mangled-name='kw_field_circular_mean' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_circular_mean'>
      <parameter type-id='6fd30aaa' name='field'/>
      <parameter type-id='b59d7dce' name='radius'/>
      <parameter type-id='361f7a7d' name='means'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_statistics' mangled-name='kw_field_statistics' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_statistics'>
      <parameter type-id='6fd30aaa' name='field'/>
      <parameter type-id='361f7a7d' name='minimum'/>
      <parameter type-id='361f7a7d' name='maximum'/>
      <parameter type-id='7408d286' name='sum'/>
      <parameter type-id='5d6479ae' name='steps'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_field_free' mangled-name='kw_field_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_field_free'>
      <parameter type-id='6fd30aaa' name='field'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kw_lac_create' mangled-name='kw_lac_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_lac_create'>
      <parameter type-id='6baadfb8' name='classifier'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_lac_add' mangled-name='kw_lac_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_lac_add'>
      <parameter type-id='00025442' name='classifier'/>
      <parameter type-id='13956559' name='items'/>
      <parameter type-id='ee21e71c' name='lengths'/>
      <parameter type-id='b59d7dce' name='rows'/>
      <parameter type-id='a6798dcc' name='classes'/>
      <parameter type-id='78c01427' name='class_count'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_lac_predict' mangled-name='kw_lac_predict' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_lac_predict'>
      <parameter type-id='00025442' name='classifier'/>
      <parameter type-id='13956559' name='items'/>
      <parameter type-id='ee21e71c' name='lengths'/>
      <parameter type-id='b59d7dce' name='rows'/>
      <parameter type-id='9c7d67d2' name='params'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='b59d7dce' name='class_count'/>
      <parameter type-id='90421557' name='classes'/>
      <parameter type-id='7408d286' name='probabilities'/>
      <parameter type-id='7408d286' name='points'/>
      <parameter type-id='5d6479ae' name='rules'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_lac_explain' mangled-name='kw_lac_explain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_lac_explain'>
      <parameter type-id='00025442' name='classifier'/>
      <parameter type-id='13956559' name='items'/>
      <parameter type-id='b59d7dce' name='item_count'/>
      <parameter type-id='8f92235e' name='class_number'/>
      <parameter type-id='b59d7dce' name='most'/>
      <parameter type-id='9c7d67d2' name='params'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='7d105472' name='visit'/>
      <parameter type-id='eaa32e2f' name='user'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_lac_tune' mangled-name='kw_lac_tune' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_lac_tune'>
      <parameter type-id='00025442' name='classifier'/>
      <parameter type-id='d70dbcaf' name='params'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='7408d286' name='accuracy'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_lac_free' mangled-name='kw_lac_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_lac_free'>
      <parameter type-id='00025442' name='classifier'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kw_free' mangled-name='kw_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_free'>
      <parameter type-id='eaa32e2f' name='bytes'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kw_nqueens_count' mangled-name='kw_nqueens_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_nqueens_count'>
      <parameter type-id='8f92235e' name='n'/>
      <parameter type-id='8c4756bd' name='options'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='5d6479ae' name='count'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_nqueens_list' mangled-name='kw_nqueens_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_nqueens_list'>
      <parameter type-id='8f92235e' name='n'/>
      <parameter type-id='28eca4aa' name='given'/>
      <parameter type-id='b59d7dce' name='given_count'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='7a724791' name='visit'/>
      <parameter type-id='eaa32e2f' name='user'/>
      <parameter type-id='5d6479ae' name='visited'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_abi_version' mangled-name='kw_abi_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_abi_version'>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='kw_version' mangled-name='kw_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_version'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='kw_last_error' mangled-name='kw_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_last_error'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='kw_streamcluster_run' mangled-name='kw_streamcluster_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_streamcluster_run'>
      <parameter type-id='c70a5b32' name='stream'/>
      <parameter type-id='4b254d38' name='options'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='789fc6aa' name='result'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_streamcluster_run_generated' mangled-name='kw_streamcluster_run_generated' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_streamcluster_run_generated'>
      <parameter type-id='9c313c2d' name='count'/>
      <parameter type-id='4b254d38' name='options'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='789fc6aa' name='result'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_streamcluster_result_centres' mangled-name='kw_streamcluster_result_centres' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_streamcluster_result_centres'>
      <parameter type-id='eb9beddd' name='result'/>
      <parameter type-id='02e53135' name='centres'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_streamcluster_result_write' mangled-name='kw_streamcluster_result_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_streamcluster_result_write'>
      <parameter type-id='eb9beddd' name='result'/>
      <parameter type-id='80f4b756' name='path'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_streamcluster_result_free' mangled-name='kw_streamcluster_result_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_streamcluster_result_free'>
      <parameter type-id='bb1a70c4' name='result'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kw_streamcluster_local_search' mangled-name='kw_streamcluster_local_search' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_streamcluster_local_search'>
      <parameter type-id='4546a867' name='points'/>
      <parameter type-id='b59d7dce' name='kmin'/>
      <parameter type-id='b59d7dce' name='kmax'/>
      <parameter type-id='9c313c2d' name='seed'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='78c01427' name='kfinal'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_streamcluster_gain_create' mangled-name='kw_streamcluster_gain_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_streamcluster_gain_create'>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='07126df4' name='gain'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_streamcluster_gain_try' mangled-name='kw_streamcluster_gain_try' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_streamcluster_gain_try'>
      <parameter type-id='b20d6296' name='gain'/>
      <parameter type-id='9da381c4' name='x'/>
      <parameter type-id='4546a867' name='points'/>
      <parameter type-id='a6c45d85' name='z'/>
      <parameter type-id='cb785ebf' name='numcenters'/>
      <parameter type-id='d8e6b335' name='is_center'/>
      <parameter type-id='7292109c' name='center_table'/>
      <parameter type-id='d8e6b335' name='switch_membership'/>
      <parameter type-id='c894953d' name='coordinates_changed'/>
      <parameter type-id='361f7a7d' name='saving'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_streamcluster_gain_free' mangled-name='kw_streamcluster_gain_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_streamcluster_gain_free'>
      <parameter type-id='b20d6296' name='gain'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kw_svm_evaluator_init' mangled-name='kw_svm_evaluator_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_evaluator_init'>
      <parameter type-id='36c56483' name='model'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='a7952dfe' name='evaluator'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_evaluator_predict' mangled-name='kw_svm_evaluator_predict' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_evaluator_predict'>
      <parameter type-id='1de3ec77' name='evaluator'/>
      <parameter type-id='7caf62ab' name='rows'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='7408d286' name='labels'/>
      <parameter type-id='7408d286' name='decisions'/>
      <parameter type-id='7408d286' name='probabilities'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_evaluator_predict_row' mangled-name='kw_svm_evaluator_predict_row' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_evaluator_predict_row'>
      <parameter type-id='1de3ec77' name='evaluator'/>
      <parameter type-id='d29a8038' name='row'/>
      <parameter type-id='7408d286' name='label'/>
      <parameter type-id='7408d286' name='decisions'/>
      <parameter type-id='7408d286' name='probabilities'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_evaluator_free' mangled-name='kw_svm_evaluator_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_evaluator_free'>
      <parameter type-id='b45250e0' name='evaluator'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kw_svm_kernel_init' mangled-name='kw_svm_kernel_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_kernel_init'>
      <parameter type-id='7caf62ab' name='rows'/>
      <parameter type-id='8f42667c' name='params'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='a68594c4' name='kernel'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_kernel_product' mangled-name='kw_svm_kernel_product' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_kernel_product'>
      <parameter type-id='51f16d37' name='kernel'/>
      <parameter type-id='b59d7dce' name='i'/>
      <parameter type-id='b59d7dce' name='j'/>
      <parameter type-id='361f7a7d' name='product'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_kernel_diagonal' mangled-name='kw_svm_kernel_diagonal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_kernel_diagonal'>
      <parameter type-id='51f16d37' name='kernel'/>
      <parameter type-id='361f7a7d' name='diagonal'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_kernel_all_products' mangled-name='kw_svm_kernel_all_products' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_kernel_all_products'>
      <parameter type-id='51f16d37' name='kernel'/>
      <parameter type-id='ee21e71c' name='rows'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='361f7a7d' name='products'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_kernel_value' mangled-name='kw_svm_kernel_value' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_kernel_value'>
      <parameter type-id='8f42667c' name='params'/>
      <parameter type-id='d29a8038' name='x'/>
      <parameter type-id='d29a8038' name='z'/>
      <parameter type-id='7408d286' name='value'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_kernel_free' mangled-name='kw_svm_kernel_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_kernel_free'>
      <parameter type-id='89d52286' name='kernel'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kw_svm_model_from_vectors' mangled-name='kw_svm_model_from_vectors' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_model_from_vectors'>
      <parameter type-id='7caf62ab' name='vectors'/>
      <parameter type-id='a6370261' name='coefficients'/>
      <parameter type-id='a0eb0f08' name='bias'/>
      <parameter type-id='8f42667c' name='params'/>
      <parameter type-id='2740d9be' name='model'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_model_load' mangled-name='kw_svm_model_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_model_load'>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='2740d9be' name='model'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_model_save' mangled-name='kw_svm_model_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_model_save'>
      <parameter type-id='36c56483' name='model'/>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='f0bed582' name='run'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_model_from_memory' mangled-name='kw_svm_model_from_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_model_from_memory'>
      <parameter type-id='80f4b756' name='text'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='2740d9be' name='model'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_model_to_memory' mangled-name='kw_svm_model_to_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_model_to_memory'>
      <parameter type-id='36c56483' name='model'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='9b23c9ad' name='text'/>
      <parameter type-id='78c01427' name='length'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_model_describe' mangled-name='kw_svm_model_describe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_model_describe'>
      <parameter type-id='36c56483' name='model'/>
      <parameter type-id='9fe65403' name='info'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_model_vectors' mangled-name='kw_svm_model_vectors' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_model_vectors'>
      <parameter type-id='36c56483' name='model'/>
      <parameter type-id='c28791c6' name='vectors'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_model_free' mangled-name='kw_svm_model_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_model_free'>
      <parameter type-id='03e24e20' name='model'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kw_svm_params_init' mangled-name='kw_svm_params_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_params_init'>
      <parameter type-id='905ca98b' name='params'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_data_read' mangled-name='kw_svm_data_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_data_read'>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='c916cc05' name='data'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_data_rows' mangled-name='kw_svm_data_rows' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_data_rows'>
      <parameter type-id='31c8086c' name='data'/>
      <parameter type-id='c28791c6' name='rows'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_data_free' mangled-name='kw_svm_data_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_data_free'>
      <parameter type-id='2b0adb2d' name='data'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kw_svm_train' mangled-name='kw_svm_train' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_train'>
      <parameter type-id='7caf62ab' name='rows'/>
      <parameter type-id='cb062a9a' name='params'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='2740d9be' name='model'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_cross_validate' mangled-name='kw_svm_cross_validate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_cross_validate'>
      <parameter type-id='7caf62ab' name='rows'/>
      <parameter type-id='cb062a9a' name='params'/>
      <parameter type-id='b59d7dce' name='folds'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='7408d286' name='predictions'/>
      <parameter type-id='e4e39efd' name='score'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_grid_search' mangled-name='kw_svm_grid_search' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_grid_search'>
      <parameter type-id='7caf62ab' name='rows'/>
      <parameter type-id='cb062a9a' name='params'/>
      <parameter type-id='326b8494' name='grid'/>
      <parameter type-id='f0bed582' name='run'/>
      <parameter type-id='7408d286' name='scores'/>
      <parameter type-id='78c01427' name='best'/>
      <parameter type-id='9b23c9ad' name='heat_map_svg'/>
      <return type-id='d59012c1'/>
    </function-decl>
    <function-decl name='kw_svm_last_warnings' mangled-name='kw_svm_last_warnings' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kw_svm_last_warnings'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='solve_nqueen' mangled-name='solve_nqueen' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='solve_nqueen'>
      <parameter type-id='95e97e5e' name='n'/>
      <return type-id='95e97e60'/>
    </function-decl>
    <function-decl name='solve_nqueen_mcpu' mangled-name='solve_nqueen_mcpu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='solve_nqueen_mcpu'>
      <parameter type-id='95e97e5e' name='n'/>
      <return type-id='95e97e60'/>
    </function-decl>
    <function-decl name='solve_nqueen_cuda' mangled-name='solve_nqueen_cuda' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='solve_nqueen_cuda'>
      <parameter type-id='95e97e5e' name='n'/>
      <parameter type-id='95e97e5e' name='steps'/>
      <return type-id='95e97e60'/>
    </function-decl>
    <function-decl name='streamCluster' mangled-name='streamCluster' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='streamCluster'>
      <parameter type-id='c70a5b33' name='stream'/>
      <parameter type-id='9da381c4' name='kmin'/>
      <parameter type-id='9da381c4' name='kmax'/>
      <parameter type-id='95e97e5e' name='dim'/>
      <parameter type-id='9da381c4' name='chunksize'/>
      <parameter type-id='9da381c4' name='centersize'/>
      <parameter type-id='80f4b756' name='outfile'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='localSearch' mangled-name='localSearch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='localSearch'>
      <parameter type-id='4546a868' name='points'/>
      <parameter type-id='9da381c4' name='kmin'/>
      <parameter type-id='9da381c4' name='kmax'/>
      <parameter type-id='cb785ebf' name='kfinal'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='pgain' mangled-name='pgain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pgain'>
      <parameter type-id='9da381c4' name='x'/>
      <parameter type-id='4546a868' name='points'/>
      <parameter type-id='a6c45d85' name='z'/>
      <parameter type-id='cb785ebf' name='numcenters'/>
      <parameter type-id='95e97e5e' name='kmax'/>
      <parameter type-id='d8e6b335' name='is_center'/>
      <parameter type-id='7292109c' name='center_table'/>
      <parameter type-id='d8e6b335' name='switch_membership'/>
      <parameter type-id='c894953d' name='isCoordChanged'/>
      <parameter type-id='7408d286' name='serial_t'/>
      <parameter type-id='7408d286' name='cpu_to_gpu_t'/>
      <parameter type-id='7408d286' name='gpu_to_cpu_t'/>
      <parameter type-id='7408d286' name='alloc_t'/>
      <parameter type-id='7408d286' name='kernel_t'/>
      <parameter type-id='7408d286' name='free_t'/>
      <return type-id='a6c45d85'/>
    </function-decl>
    <function-decl name='freeDevMem' mangled-name='freeDevMem' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='freeDevMem'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='freeHostMem' mangled-name='freeHostMem' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='freeHostMem'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='InitCUDA' mangled-name='InitCUDA' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='InitCUDA'>
      <return type-id='c894953d'/>
    </function-decl>
    <var-decl name='the_KW_BLOCKS_RETRY' type-id='72dc656a' mangled-name='the_KW_BLOCKS_RETRY' visibility='default' elf-symbol-id='the_KW_BLOCKS_RETRY'/>
    <var-decl name='the_KW_BLOCKS_STOP' type-id='7bd8b090' mangled-name='the_KW_BLOCKS_STOP' visibility='default' elf-symbol-id='the_KW_BLOCKS_STOP'/>
    <var-decl name='the_KW_FIELD_TORUS' type-id='23bae2e1' mangled-name='the_KW_FIELD_TORUS' visibility='default' elf-symbol-id='the_KW_FIELD_TORUS'/>
    <var-decl name='the_KW_FIELD_CLAMP' type-id='c39d987b' mangled-name='the_KW_FIELD_CLAMP' visibility='default' elf-symbol-id='the_KW_FIELD_CLAMP'/>
    <var-decl name='the_KW_FIELD_KEEP' type-id='da71b425' mangled-name='the_KW_FIELD_KEEP' visibility='default' elf-symbol-id='the_KW_FIELD_KEEP'/>
    <var-decl name='the_KW_FIELD_SINK' type-id='7ba6999f' mangled-name='the_KW_FIELD_SINK' visibility='default' elf-symbol-id='the_KW_FIELD_SINK'/>
    <var-decl name='the_KW_FIELD_MAXIMUM' type-id='a335208a' mangled-name='the_KW_FIELD_MAXIMUM' visibility='default' elf-symbol-id='the_KW_FIELD_MAXIMUM'/>
    <var-decl name='the_KW_FIELD_MINIMUM' type-id='8c4b9500' mangled-name='the_KW_FIELD_MINIMUM' visibility='default' elf-symbol-id='the_KW_FIELD_MINIMUM'/>
    <var-decl name='the_KW_FIELD_SOBEL' type-id='dec512ed' mangled-name='the_KW_FIELD_SOBEL' visibility='default' elf-symbol-id='the_KW_FIELD_SOBEL'/>
    <var-decl name='the_KW_LAC_AVERAGE' type-id='5f0c2c3b' mangled-name='the_KW_LAC_AVERAGE' visibility='default' elf-symbol-id='the_KW_LAC_AVERAGE'/>
    <var-decl name='the_KW_LAC_SUM' type-id='76ee8d8f' mangled-name='the_KW_LAC_SUM' visibility='default' elf-symbol-id='the_KW_LAC_SUM'/>
    <var-decl name='the_KW_ABI_VERSION' type-id='97a4ab02' mangled-name='the_KW_ABI_VERSION' visibility='default' elf-symbol-id='the_KW_ABI_VERSION'/>
    <var-decl name='the_KW_SVM_C_SVC' type-id='7805e0a4' mangled-name='the_KW_SVM_C_SVC' visibility='default' elf-symbol-id='the_KW_SVM_C_SVC'/>
    <var-decl name='the_KW_SVM_NU_SVC' type-id='b2e57a48' mangled-name='the_KW_SVM_NU_SVC' visibility='default' elf-symbol-id='the_KW_SVM_NU_SVC'/>
    <var-decl name='the_KW_SVM_ONE_CLASS' type-id='4c659bdb' mangled-name='the_KW_SVM_ONE_CLASS' visibility='default' elf-symbol-id='the_KW_SVM_ONE_CLASS'/>
    <var-decl name='the_KW_SVM_EPSILON_SVR' type-id='ebf25aac' mangled-name='the_KW_SVM_EPSILON_SVR' visibility='default' elf-symbol-id='the_KW_SVM_EPSILON_SVR'/>
    <var-decl name='the_KW_SVM_NU_SVR' type-id='a3e562ab' mangled-name='the_KW_SVM_NU_SVR' visibility='default' elf-symbol-id='the_KW_SVM_NU_SVR'/>
    <var-decl name='the_KW_SVM_LINEAR' type-id='246b64f9' mangled-name='the_KW_SVM_LINEAR' visibility='default' elf-symbol-id='the_KW_SVM_LINEAR'/>
    <var-decl name='the_KW_SVM_POLYNOMIAL' type-id='fd315006' mangled-name='the_KW_SVM_POLYNOMIAL' visibility='default' elf-symbol-id='the_KW_SVM_POLYNOMIAL'/>
    <var-decl name='the_KW_SVM_RBF' type-id='a8476c5e' mangled-name='the_KW_SVM_RBF' visibility='default' elf-symbol-id='the_KW_SVM_RBF'/>
    <var-decl name='the_KW_SVM_SIGMOID' type-id='b159d940' mangled-name='the_KW_SVM_SIGMOID' visibility='default' elf-symbol-id='the_KW_SVM_SIGMOID'/>
    <var-decl name='the_KW_SVM_PRECOMPUTED' type-id='1454ec2e' mangled-name='the_KW_SVM_PRECOMPUTED' visibility='default' elf-symbol-id='the_KW_SVM_PRECOMPUTED'/>
    <var-decl name='the_KW_SVM_CHI2' type-id='1767cff4' mangled-name='the_KW_SVM_CHI2' visibility='default' elf-symbol-id='the_KW_SVM_CHI2'/>
    <var-decl name='the_KW_SVM_NCHI2' type-id='c944be76' mangled-name='the_KW_SVM_NCHI2' visibility='default' elf-symbol-id='the_KW_SVM_NCHI2'/>
    <var-decl name='the_KW_SVM_EXP_CHI2' type-id='582bf3a4' mangled-name='the_KW_SVM_EXP_CHI2' visibility='default' elf-symbol-id='the_KW_SVM_EXP_CHI2'/>
    <var-decl name='the_KW_SVM_ONE_AGAINST_ONE' type-id='53bc7713' mangled-name='the_KW_SVM_ONE_AGAINST_ONE' visibility='default' elf-symbol-id='the_KW_SVM_ONE_AGAINST_ONE'/>
    <var-decl name='the_KW_SVM_ONE_AGAINST_REST' type-id='def82d4b' mangled-name='the_KW_SVM_ONE_AGAINST_REST' visibility='default' elf-symbol-id='the_KW_SVM_ONE_AGAINST_REST'/>
    <function-type size-in-bits='64' id='e2788b17'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='8f92235e'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='42fcfce6'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='9efbfb11'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='60db3e13'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='ae3e8ca6'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='9da381c4'/>
    </function-type>
    <function-type size-in-bits='64' id='c664a95a'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='361f7a7d'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='b59d7dce'/>
    </function-type>
    <function-type size-in-bits='64' id='496e1fbf'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='13956559'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
