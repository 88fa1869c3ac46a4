report_dep = declare_dependency(dependencies: [gc_dep, jansson, libm])
