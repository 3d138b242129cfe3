\ realizable-choice. Some optimal policy is realizable if the optimum is negat
\     ive.
\ goal_objective: objective
\ v_margin: margin
\ c_l_fits_0_: fits[0]
\ v_weight_0: the weight of feature 0, times 3.0
\ v_weight_2: the weight of feature 2, times 3.0
\ v_take_0: take 4 in state 2
\ c_l_fits_1_: fits[1]
\ c_l_fits_2_: fits[2]
\ c_l_fits_3_: fits[3]
\ v_weight_1: the weight of feature 1, times 2.598076211353316
\ v_take_1: take 4 in state 3
\ c_l_fits_4_: fits[4]
\ c_l_fits_5_: fits[5]
\ c_e_one_0_: one[0]
\ c_e_one_1_: one[1]
\* Source Pyomo model name=tower-3-realizable-choice *\

min 
goal_objective:
-1 v_margin

s.t.

c_l_fits_0_:
-1 v_margin
-1.0 v_weight_0
+1 v_weight_2
-2.001 v_take_0
>= -2.001

c_l_fits_1_:
-1 v_margin
+1 v_weight_0
+1 v_weight_2
-2.001 v_take_0
>= -2.001

c_l_fits_2_:
-1 v_margin
-1.0 v_weight_0
+1 v_weight_2
-2.001 v_take_0
>= -2.001

c_l_fits_3_:
-1 v_margin
-0.4999999999999998 v_weight_0
+1 v_weight_1
+1 v_weight_2
-2.501 v_take_1
>= -2.501

c_l_fits_4_:
-1 v_margin
-0.5000000000000004 v_weight_0
-0.9999999999999997 v_weight_1
+1 v_weight_2
-2.501 v_take_1
>= -2.501

c_l_fits_5_:
-1 v_margin
+1 v_weight_0
+1 v_weight_2
-2.001 v_take_1
>= -2.001

c_e_one_0_:
+1 v_take_0
= 1

c_e_one_1_:
+1 v_take_1
= 1

bounds
   0 <= v_margin <= 0.001
   -1 <= v_weight_0 <= 1
   -1 <= v_weight_1 <= 1
   -1 <= v_weight_2 <= 1
   0 <= v_take_0 <= 1
   0 <= v_take_1 <= 1
binary
  v_take_0
  v_take_1
end
