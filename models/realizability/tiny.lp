\ realizability. The policy is realizable if the optimum is negative.
\ goal_objective: objective
\ v_margin: the least product of the weight with a scaled difference
\ c_l_fits_0_: prefer 'slot 2' over 'slot 1' in state '0-3'
\ v_weight_0: the weight of feature 'slot', times 1.0
\ v_weight_1: the weight of feature 'edges', times 6.0
\ c_l_fits_1_: prefer 'slot 2' over 'slot 1' in state '0-4'
\ c_l_fits_2_: prefer 'slot 2' over 'slot 1' in state '0-5'
\ c_l_fits_3_: prefer 'slot 2' over 'slot 1' in state '0-6'
\ c_l_fits_4_: prefer 'slot 1' over 'slot 2' in state '3-0'
\ c_l_fits_5_: prefer 'slot 2' over 'slot 1' in state '3-3'
\ c_l_fits_6_: prefer 'slot 2' over 'slot 1' in state '3-4'
\ c_l_fits_7_: prefer 'slot 2' over 'slot 1' in state '3-5'
\ c_l_fits_8_: prefer 'slot 1' over 'slot 2' in state '4-0'
\ c_l_fits_9_: prefer 'slot 1' over 'slot 2' in state '4-3'
\ c_l_fits_10_: prefer 'slot 1' over 'slot 2' in state '5-0'
\ c_l_fits_11_: prefer 'slot 1' over 'slot 2' in state '5-3'
\ c_l_fits_12_: prefer 'slot 1' over 'slot 2' in state '6-0'
\* Source Pyomo model name=diamonds-2-realizability *\

min 
goal_objective:
-1 v_margin

s.t.

c_l_fits_0_:
-1.0 v_margin
+1 v_weight_0
+0.5 v_weight_1
>= 0

c_l_fits_1_:
-1.0 v_margin
+1 v_weight_0
+0.6666666666666666 v_weight_1
>= 0

c_l_fits_2_:
-1.0 v_margin
+1 v_weight_0
+0.8333333333333334 v_weight_1
>= 0

c_l_fits_3_:
-1.0 v_margin
+1 v_weight_0
+1 v_weight_1
>= 0

c_l_fits_4_:
-1.0 v_margin
-1.0 v_weight_0
+0.5 v_weight_1
>= 0

c_l_fits_5_:
-1.0 v_margin
+1 v_weight_0
>= 0

c_l_fits_6_:
-1.0 v_margin
+1 v_weight_0
+0.16666666666666666 v_weight_1
>= 0

c_l_fits_7_:
-1.0 v_margin
+1 v_weight_0
+0.3333333333333333 v_weight_1
>= 0

c_l_fits_8_:
-1.0 v_margin
-1.0 v_weight_0
+0.6666666666666666 v_weight_1
>= 0

c_l_fits_9_:
-1.0 v_margin
-1.0 v_weight_0
+0.16666666666666666 v_weight_1
>= 0

c_l_fits_10_:
-1.0 v_margin
-1.0 v_weight_0
+0.8333333333333334 v_weight_1
>= 0

c_l_fits_11_:
-1.0 v_margin
-1.0 v_weight_0
+0.3333333333333333 v_weight_1
>= 0

c_l_fits_12_:
-1.0 v_margin
-1.0 v_weight_0
+1 v_weight_1
>= 0

bounds
   0 <= v_margin <= 1
   -1 <= v_weight_0 <= 1
   -1 <= v_weight_1 <= 1
end
