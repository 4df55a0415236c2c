/* The other functions that libamdhip64 links to. They read no argument, so this file does without HSA's headers. */
#include <stdio.h>

enum { SUCCESS = 0, ERROR = 0x1000 };

#define NOTHING_TO_DO(name) \
    int name(void) {        \
        return SUCCESS;     \
    }

#define ABSENT(name)                                          \
    int name(void) {                                          \
        fputs("The HSA stand-in lacks " #name ".\n", stderr); \
        return ERROR;                                         \
    }

NOTHING_TO_DO(hsa_init)
NOTHING_TO_DO(hsa_shut_down)
NOTHING_TO_DO(hsa_system_get_major_extension_table)
NOTHING_TO_DO(hsa_amd_agents_allow_access)
NOTHING_TO_DO(hsa_amd_coherency_set_type)
NOTHING_TO_DO(hsa_memory_register)
NOTHING_TO_DO(hsa_memory_deregister)
NOTHING_TO_DO(hsa_amd_memory_unlock)
NOTHING_TO_DO(hsa_amd_profiling_async_copy_enable)
NOTHING_TO_DO(hsa_amd_profiling_set_profiler_enabled)
NOTHING_TO_DO(hsa_amd_queue_set_priority)
NOTHING_TO_DO(hsa_code_object_reader_destroy)
NOTHING_TO_DO(hsa_executable_load_agent_code_object)
NOTHING_TO_DO(hsa_executable_freeze)
NOTHING_TO_DO(hsa_executable_iterate_symbols)
NOTHING_TO_DO(hsa_executable_destroy)

ABSENT(hsa_amd_image_create)
ABSENT(hsa_amd_interop_map_buffer)
ABSENT(hsa_amd_interop_unmap_buffer)
ABSENT(hsa_amd_memory_async_copy_rect)
ABSENT(hsa_amd_queue_cu_set_mask)
ABSENT(hsa_amd_signal_value_pointer)
ABSENT(hsa_amd_svm_attributes_get)
ABSENT(hsa_amd_svm_attributes_set)
ABSENT(hsa_amd_svm_prefetch_async)
ABSENT(hsa_amd_vmem_export_shareable_handle)
ABSENT(hsa_amd_vmem_import_shareable_handle)
ABSENT(hsa_executable_agent_global_variable_define)
ABSENT(hsa_ext_image_create)
ABSENT(hsa_ext_image_create_with_layout)
ABSENT(hsa_ext_image_data_get_info)
ABSENT(hsa_ext_image_destroy)
ABSENT(hsa_ext_image_export)
ABSENT(hsa_ext_image_import)
ABSENT(hsa_ext_sampler_create)
ABSENT(hsa_ext_sampler_destroy)
