\ optimal-values. The optimum is the optimal policy's expected return.
\ goal_objective: objective
\ v_value_0: the value of state '0-3'
\ v_value_1: the value of state '0-4'
\ v_value_2: the value of state '0-5'
\ v_value_3: the value of state '0-6'
\ v_value_4: the value of state '3-0'
\ v_value_5: the value of state '3-3'
\ v_value_6: the value of state '3-4'
\ v_value_7: the value of state '3-5'
\ v_value_8: the value of state '3-6'
\ v_value_9: the value of state '4-0'
\ v_value_10: the value of state '4-3'
\ v_value_11: the value of state '4-4'
\ v_value_12: the value of state '4-5'
\ v_value_13: the value of state '4-6'
\ v_value_14: the value of state '5-0'
\ v_value_15: the value of state '5-3'
\ v_value_16: the value of state '5-4'
\ v_value_17: the value of state '5-5'
\ v_value_18: the value of state '5-6'
\ v_value_19: the value of state '6-0'
\ v_value_20: the value of state '6-3'
\ v_value_21: the value of state '6-4'
\ v_value_22: the value of state '6-5'
\ v_value_23: the value of state '6-6'
\ c_l_bellman_0_: 'slot 1' in state '0-3'
\ c_l_bellman_1_: 'slot 2' in state '0-3'
\ c_l_bellman_2_: 'slot 1' in state '0-4'
\ c_l_bellman_3_: 'slot 2' in state '0-4'
\ c_l_bellman_4_: 'slot 1' in state '0-5'
\ c_l_bellman_5_: 'slot 2' in state '0-5'
\ c_l_bellman_6_: 'slot 1' in state '0-6'
\ c_l_bellman_7_: 'slot 2' in state '0-6'
\ c_l_bellman_8_: 'slot 1' in state '3-0'
\ c_l_bellman_9_: 'slot 2' in state '3-0'
\ c_l_bellman_10_: 'slot 1' in state '3-3'
\ c_l_bellman_11_: 'slot 2' in state '3-3'
\ c_l_bellman_12_: 'slot 1' in state '3-4'
\ c_l_bellman_13_: 'slot 2' in state '3-4'
\ c_l_bellman_14_: 'slot 1' in state '3-5'
\ c_l_bellman_15_: 'slot 2' in state '3-5'
\ c_l_bellman_16_: 'slot 1' in state '3-6'
\ c_l_bellman_17_: 'slot 2' in state '3-6'
\ c_l_bellman_18_: 'slot 1' in state '4-0'
\ c_l_bellman_19_: 'slot 2' in state '4-0'
\ c_l_bellman_20_: 'slot 1' in state '4-3'
\ c_l_bellman_21_: 'slot 2' in state '4-3'
\ c_l_bellman_22_: 'slot 1' in state '4-4'
\ c_l_bellman_23_: 'slot 2' in state '4-4'
\ c_l_bellman_24_: 'slot 1' in state '4-5'
\ c_l_bellman_25_: 'slot 2' in state '4-5'
\ c_l_bellman_26_: 'slot 1' in state '4-6'
\ c_l_bellman_27_: 'slot 2' in state '4-6'
\ c_l_bellman_28_: 'slot 1' in state '5-0'
\ c_l_bellman_29_: 'slot 2' in state '5-0'
\ c_l_bellman_30_: 'slot 1' in state '5-3'
\ c_l_bellman_31_: 'slot 2' in state '5-3'
\ c_l_bellman_32_: 'slot 1' in state '5-4'
\ c_l_bellman_33_: 'slot 2' in state '5-4'
\ c_l_bellman_34_: 'slot 1' in state '5-5'
\ c_l_bellman_35_: 'slot 2' in state '5-5'
\ c_l_bellman_36_: 'slot 1' in state '5-6'
\ c_l_bellman_37_: 'slot 2' in state '5-6'
\ c_l_bellman_38_: 'slot 1' in state '6-0'
\ c_l_bellman_39_: 'slot 2' in state '6-0'
\ c_l_bellman_40_: 'slot 1' in state '6-3'
\ c_l_bellman_41_: 'slot 2' in state '6-3'
\ c_l_bellman_42_: 'slot 1' in state '6-4'
\ c_l_bellman_43_: 'slot 2' in state '6-4'
\ c_l_bellman_44_: 'slot 1' in state '6-5'
\ c_l_bellman_45_: 'slot 2' in state '6-5'
\ c_l_bellman_46_: 'slot 1' in state '6-6'
\ c_l_bellman_47_: 'slot 2' in state '6-6'
\* Source Pyomo model name=diamonds-2-optimal-values *\

min 
goal_objective:
+0.041666666666666664 v_value_0
+0.041666666666666664 v_value_1
+0.041666666666666664 v_value_2
+0.041666666666666664 v_value_3
+0.041666666666666664 v_value_4
+0.041666666666666664 v_value_5
+0.041666666666666664 v_value_6
+0.041666666666666664 v_value_7
+0.041666666666666664 v_value_8
+0.041666666666666664 v_value_9
+0.041666666666666664 v_value_10
+0.041666666666666664 v_value_11
+0.041666666666666664 v_value_12
+0.041666666666666664 v_value_13
+0.041666666666666664 v_value_14
+0.041666666666666664 v_value_15
+0.041666666666666664 v_value_16
+0.041666666666666664 v_value_17
+0.041666666666666664 v_value_18
+0.041666666666666664 v_value_19
+0.041666666666666664 v_value_20
+0.041666666666666664 v_value_21
+0.041666666666666664 v_value_22
+0.041666666666666664 v_value_23

s.t.

c_l_bellman_0_:
+0.09999999999999998 v_value_0
>= -2.0

c_l_bellman_1_:
+1 v_value_0
>= -1.0

c_l_bellman_2_:
+0.09999999999999998 v_value_1
>= -2.0

c_l_bellman_3_:
+1 v_value_1
>= -1.0

c_l_bellman_4_:
+0.09999999999999998 v_value_2
>= -2.0

c_l_bellman_5_:
+1 v_value_2
>= -1.0

c_l_bellman_6_:
+0.09999999999999998 v_value_3
>= -2.0

c_l_bellman_7_:
+1 v_value_3
>= -1.0

c_l_bellman_8_:
+1 v_value_4
>= -1.0

c_l_bellman_9_:
+0.09999999999999998 v_value_4
>= -2.0

c_l_bellman_10_:
+0.09999999999999998 v_value_5
>= -2.0

c_l_bellman_11_:
-0.9 v_value_4
+1 v_value_5
>= -1.0

c_l_bellman_12_:
+0.09999999999999998 v_value_6
>= -2.0

c_l_bellman_13_:
-0.9 v_value_4
+1 v_value_6
>= -1.0

c_l_bellman_14_:
+0.09999999999999998 v_value_7
>= -2.0

c_l_bellman_15_:
-0.9 v_value_4
+1 v_value_7
>= -1.0

c_l_bellman_16_:
+0.09999999999999998 v_value_8
>= -2.0

c_l_bellman_17_:
-0.9 v_value_4
+1 v_value_8
>= -1.0

c_l_bellman_18_:
+1 v_value_9
>= -1.0

c_l_bellman_19_:
+0.09999999999999998 v_value_9
>= -2.0

c_l_bellman_20_:
-0.9 v_value_0
+1 v_value_10
>= -1.0

c_l_bellman_21_:
+0.09999999999999998 v_value_10
>= -2.0

c_l_bellman_22_:
+0.09999999999999998 v_value_11
>= -2.0

c_l_bellman_23_:
-0.9 v_value_9
+1 v_value_11
>= -1.0

c_l_bellman_24_:
+0.09999999999999998 v_value_12
>= -2.0

c_l_bellman_25_:
-0.9 v_value_9
+1 v_value_12
>= -1.0

c_l_bellman_26_:
+0.09999999999999998 v_value_13
>= -2.0

c_l_bellman_27_:
-0.9 v_value_9
+1 v_value_13
>= -1.0

c_l_bellman_28_:
+1 v_value_14
>= -1.0

c_l_bellman_29_:
+0.09999999999999998 v_value_14
>= -2.0

c_l_bellman_30_:
-0.9 v_value_0
+1 v_value_15
>= -1.0

c_l_bellman_31_:
+0.09999999999999998 v_value_15
>= -2.0

c_l_bellman_32_:
-0.9 v_value_1
+1 v_value_16
>= -1.0

c_l_bellman_33_:
+0.09999999999999998 v_value_16
>= -2.0

c_l_bellman_34_:
+0.09999999999999998 v_value_17
>= -2.0

c_l_bellman_35_:
-0.9 v_value_14
+1 v_value_17
>= -1.0

c_l_bellman_36_:
+0.09999999999999998 v_value_18
>= -2.0

c_l_bellman_37_:
-0.9 v_value_14
+1 v_value_18
>= -1.0

c_l_bellman_38_:
+1 v_value_19
>= -1.0

c_l_bellman_39_:
+0.09999999999999998 v_value_19
>= -2.0

c_l_bellman_40_:
-0.9 v_value_0
+1 v_value_20
>= -1.0

c_l_bellman_41_:
+0.09999999999999998 v_value_20
>= -2.0

c_l_bellman_42_:
-0.9 v_value_1
+1 v_value_21
>= -1.0

c_l_bellman_43_:
+0.09999999999999998 v_value_21
>= -2.0

c_l_bellman_44_:
-0.9 v_value_2
+1 v_value_22
>= -1.0

c_l_bellman_45_:
+0.09999999999999998 v_value_22
>= -2.0

c_l_bellman_46_:
+0.09999999999999998 v_value_23
>= -2.0

c_l_bellman_47_:
-0.9 v_value_19
+1 v_value_23
>= -1.0

bounds
   -inf <= v_value_0 <= +inf
   -inf <= v_value_1 <= +inf
   -inf <= v_value_2 <= +inf
   -inf <= v_value_3 <= +inf
   -inf <= v_value_4 <= +inf
   -inf <= v_value_5 <= +inf
   -inf <= v_value_6 <= +inf
   -inf <= v_value_7 <= +inf
   -inf <= v_value_8 <= +inf
   -inf <= v_value_9 <= +inf
   -inf <= v_value_10 <= +inf
   -inf <= v_value_11 <= +inf
   -inf <= v_value_12 <= +inf
   -inf <= v_value_13 <= +inf
   -inf <= v_value_14 <= +inf
   -inf <= v_value_15 <= +inf
   -inf <= v_value_16 <= +inf
   -inf <= v_value_17 <= +inf
   -inf <= v_value_18 <= +inf
   -inf <= v_value_19 <= +inf
   -inf <= v_value_20 <= +inf
   -inf <= v_value_21 <= +inf
   -inf <= v_value_22 <= +inf
   -inf <= v_value_23 <= +inf
end
