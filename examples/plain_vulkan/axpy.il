; y = a * x + y, four floats to a thread. x is i0, y is g[], and a is cb0[0].x.
il_cs_2_0
dcl_num_thread_per_group 64
dcl_cb cb0[1]
dcl_resource_id(0)_type(1d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
load_resource(0) r0, vAbsTidFlat.x
mad_ieee g[vAbsTidFlat.x], cb0[0].x, r0, g[vAbsTidFlat.x]
end
